#include <cmath>

#include <wavescale/base/error.hpp>
#include <wavescale/load/ezw/entropy.hpp>
#include <wavescale/load/ezw/tile_coder.hpp>
#include <wavescale/load/ezw/zerotree.hpp>

namespace wavescale::ezw {
namespace {

/// More than its passes, a correction and a run of gaps can take together.
constexpr std::size_t most_bytes_per_cell = 64;

double corrected(double scaled, std::int64_t multiple, const ZerotreeCoding& coding) {
  return scaled + static_cast<double>(multiple) * coding.correction_step;
}

SquaredError squared_error(MatrixView exact, MatrixView scaled, const Plan& plan) {
  const Units& units = plan.units();
  const double per_tolerance = 1 / units.from_difference(plan.tolerance());
  double sum = 0;
  for (std::size_t rank = 0; rank < exact.ranks(); ++rank) {
    for (std::size_t step = 0; step < exact.steps(); ++step) {
      const double decoded = units.to_value(scaled(rank, step));
      const double error =
          (units.from_difference(decoded) - units.from_difference(exact(rank, step))) * per_tolerance;
      sum += std::isfinite(exact(rank, step)) ? error * error : 0;
    }
  }
  return {static_cast<std::uint64_t>(
      std::min(std::ceil(sum * SquaredError::one), static_cast<double>(SquaredError::most)))};
}

/// For each, the cells skipped since the last and the multiple of the step to add.
Bytes find_corrections(MatrixView exact, MatrixView scaled, const Plan& plan, const ZerotreeCoding& coding) {
  const Units& units = plan.units();
  ByteWriter out;
  std::uint64_t skipped = 0;
  for (std::size_t rank = 0; rank < exact.ranks(); ++rank) {
    for (std::size_t step = 0; step < exact.steps(); ++step) {
      const double value = exact(rank, step);
      const auto fits = [&](double decoded) {
        return std::abs(units.to_value(decoded) - value) < plan.tolerance();
      };
      if (!std::isfinite(value) || fits(scaled(rank, step))) {
        ++skipped;
        continue;
      }
      const std::int64_t multiple =
          std::llround((units.from_value(value) - scaled(rank, step)) / coding.correction_step);
      if (!fits(corrected(scaled(rank, step), multiple, coding))) {
        throw Error("the ezw scheme could not keep {} within {}", value, plan.tolerance());
      }
      out.put_varint(std::exchange(skipped, 0));
      out.put_varint(zigzag(multiple));
    }
  }
  return out.take();
}

}  // namespace

void TileEncoder::load(const Plan& plan, Work& work) {
  gaps_ = NonFiniteCells(exact_);
  // A gap repeats the cell before it, or the mean.
  double last = 0;
  for (std::size_t rank = 0; rank < exact_.ranks(); ++rank) {
    for (std::size_t step = 0; step < exact_.steps(); ++step) {
      last = std::isfinite(exact_(rank, step)) ? plan.units().from_value(exact_(rank, step)) : last;
      scratch_(rank, step) = last;
    }
  }
  work.samples_scanned += 2 * exact_.size();
}

void TileEncoder::code(const Levels& levels, const ZerotreeCoding& coding, Work& work) {
  passes_ = encode_zerotrees(scratch_, levels, coding, work);
}

SquaredError TileEncoder::check(const Plan& plan, const ZerotreeCoding& coding, Work& work) {
  work.samples_scanned += exact_.size();
  if (plan.needs_total_error()) {
    return squared_error(exact_, scratch_, plan);
  }
  corrections_ = find_corrections(exact_, scratch_, plan, coding);
  return {};
}

Bytes TileEncoder::finish(Work& work) {
  ByteWriter out;
  gaps_.write(out);
  out.put_block(std::exchange(corrections_, {}));
  out.put_raw(std::exchange(passes_, {}));
  return encode_runs(out.view(), work);
}

TileDecoder::TileDecoder(ByteView bytes, const Levels& levels, const ZerotreeCoding& coding,
                         MatrixSpan<double> tile)
    : tile_(tile) {
  const Bytes content = decode_runs(bytes, most_bytes_per_cell * (tile.size() + 1));
  ByteReader in(content);
  gaps_ = NonFiniteCells(in, tile.size());
  const ByteView corrections = in.get_block();
  corrections_.assign(corrections.begin(), corrections.end());
  decode_zerotrees(in.rest(), levels, coding, tile);
}

void TileDecoder::finish(const Units& units, const ZerotreeCoding& coding) const {
  ByteReader in(corrections_);
  for (std::size_t cell = 0; !in.rest().empty(); ++cell) {
    const std::uint64_t skipped = in.get_varint();
    if (skipped >= tile_.size() - cell) {
      throw InputError("the data is corrupt: a correction lies outside its tile");
    }
    cell += skipped;
    double& scaled = tile_(cell / tile_.steps(), cell % tile_.steps());
    scaled = corrected(scaled, unzigzag(in.get_varint()), coding);
  }
  for (std::size_t rank = 0; rank < tile_.ranks(); ++rank) {
    for (double& value : tile_.row(rank)) {
      value = units.to_value(value);
    }
  }
  gaps_.restore(tile_);
}

}  // namespace wavescale::ezw
