#include <algorithm>
#include <vector>

#include <wavescale/load/decode.hpp>
#include <wavescale/load/ezw/tile_coder.hpp>
#include <wavescale/load/threads.hpp>

namespace wavescale {
namespace {

/// The coded tiles of some bands and columns of a region.
class CodedTiles {
 public:
  CodedTiles(const PartStore& store, std::size_t region, Interval bands, Interval columns, unsigned threads)
      : layout_(store.header().layout),
        stripes_(layout_.stripes_touching(bands)),
        columns_(columns),
        parts_(stripes_.size() * columns.size()) {
    parallel_for(parts_.size(), threads, [&](std::size_t index) {
      const std::size_t stripe = stripes_.begin + index / columns.size();
      Part& part = parts_[index];
      const std::size_t number =
          store.header().order().stripe(region, columns.begin + index % columns.size(), stripe);
      part.content = unpack_stripe(store.part(number), store.header().regions[region].zerotrees.has_value());
      ByteReader in(part.content);
      while (part.tiles.size() < layout_.bands_of(stripe).size()) {
        part.tiles.push_back(in.get_block());
      }
      if (!in.rest().empty()) {
        throw InputError("the data is corrupt: {} bytes follow a part's last tile", in.rest().size());
      }
    });
  }

  ByteView operator()(std::size_t band, std::size_t column) const {
    const std::size_t stripe = band / layout_.stripe_bands;
    return parts_[(stripe - stripes_.begin) * columns_.size() + column - columns_.begin]
        .tiles[band % layout_.stripe_bands];
  }

 private:
  struct Part {
    Bytes content;
    std::vector<ByteView> tiles;
  };

  Layout layout_;
  Interval stripes_;
  Interval columns_;
  std::vector<Part> parts_;
};

/// Some ranks and steps of a region, and the memory that holds them.
struct Patch {
  Interval ranks;
  Interval steps;
  MatrixSpan<double> values;

  MatrixSpan<double> at(Interval some_ranks, Interval some_steps) const {
    return values.window(counted_from(ranks.begin, some_ranks), counted_from(steps.begin, some_steps));
  }
};

void copy_overlap(const Patch& from, const Patch& to) {
  const Interval ranks = overlap(from.ranks, to.ranks);
  const Interval steps = overlap(from.steps, to.steps);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    std::ranges::copy(from.at(ranks, steps).row(rank), to.at(ranks, steps).row(rank).begin());
  }
}

void decode_tiles(const PartStore& store, std::size_t region, const Patch& out, unsigned threads) {
  const Layout& layout = store.header().layout;
  const Interval bands = layout.bands_touching(out.ranks);
  const Interval columns = layout.columns_touching(out.steps);
  const CodedTiles coded(store, region, bands, columns, threads);
  parallel_for(bands.size() * columns.size(), threads, [&](std::size_t index) {
    const std::size_t band = bands.begin + index / columns.size();
    const std::size_t column = columns.begin + index % columns.size();
    const Interval ranks = layout.ranks_of(band);
    const Interval steps = layout.steps_of(column);
    if (overlap(ranks, out.ranks) == ranks && overlap(steps, out.steps) == steps) {
      decode_tile(coded(band, column), out.at(ranks, steps));
    } else {
      Matrix tile(ranks.size(), steps.size());
      decode_tile(coded(band, column), tile.span());
      copy_overlap({ranks, steps, tile.span()}, out);
    }
  });
}

/// The transform spans bands, so it also decodes the bands within its reach and then throws them away.
void decode_zerotrees(const PartStore& store, std::size_t region, std::size_t column, const Patch& out,
                      unsigned threads) {
  const Layout& layout = store.header().layout;
  const RegionHeader& header = store.header().regions[region];
  const ezw::Levels levels(layout);
  const Interval bands = layout.bands_touching({out.ranks.begin - std::min(out.ranks.begin, levels.reach()),
                                                std::min(out.ranks.end + levels.reach(), layout.ranks)});
  const Interval ranks{layout.ranks_of(bands.begin).begin, layout.ranks_of(bands.end - 1).end};
  const Interval steps = layout.steps_of(column);
  const CodedTiles coded(store, region, bands, {column, column + 1}, threads);
  check_memory(ranks.size(), steps.size());
  Matrix values(ranks.size(), steps.size());
  const Patch slab{ranks, steps, values.span()};
  std::vector<std::optional<ezw::TileDecoder>> decoders(bands.size());
  parallel_for(bands.size(), threads, [&](std::size_t index) {
    const std::size_t band = bands.begin + index;
    decoders[index].emplace(coded(band, column), levels, *header.zerotrees,
                            slab.at(layout.ranks_of(band), steps));
  });
  Work uncounted;
  ezw::transform(slab.values, levels, ezw::Direction::inverse, uncounted);
  const ezw::Units units(header.figures);
  parallel_for(bands.size(), threads,
               [&](std::size_t index) { decoders[index]->finish(units, *header.zerotrees); });
  copy_overlap(slab, out);
}

}  // namespace

void decode_window(const PartStore& store, std::size_t region, Interval ranks, Interval steps,
                   MatrixSpan<double> out, unsigned threads) {
  store.source().blaming_archive([&] {
    if (!store.header().regions[region].zerotrees) {
      decode_tiles(store, region, {ranks, steps, out}, threads);
      return;
    }
    const Interval columns = store.header().layout.columns_touching(steps);
    for (std::size_t column = columns.begin; column < columns.end; ++column) {
      decode_zerotrees(store, region, column, {ranks, steps, out}, threads);
    }
  });
}

}  // namespace wavescale
