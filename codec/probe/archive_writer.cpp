#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <wavescale/comm/collectives.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/probe/archive_writer.hpp>

namespace wavescale::probe {
namespace {

/// An automatic region is counted under "other" if on every rank it is less than this share: of the busiest
/// rank's work, or for time in MPI, of the rank's own time.
constexpr double negligible_share = 1e-3;
/// Keeps the messages of the merge small, however much the ranks differ.
constexpr std::size_t most_proposals = 2048;
constexpr double always = std::numeric_limits<double>::infinity();

using Proposals = std::map<std::string, double>;

std::uint64_t hash_of(std::string_view key) {
  return std::hash<std::string_view>()(key);
}

std::vector<const Proposals::value_type*> heaviest_first(const Proposals& proposals) {
  std::vector<const Proposals::value_type*> order;
  for (const auto& proposal : proposals) {
    order.push_back(&proposal);
  }
  std::ranges::stable_sort(order, std::greater(), [](const auto* proposal) { return proposal->second; });
  order.resize(std::min(order.size(), most_proposals));
  return order;
}

Bytes encode(const Proposals& proposals) {
  ByteWriter out;
  for (const auto* proposal : heaviest_first(proposals)) {
    out.put_string(proposal->first);
    out.put(proposal->second);
  }
  return out.take();
}

Proposals decode(ByteView bytes, Proposals proposals = {}) {
  for (ByteReader in(bytes); !in.rest().empty();) {
    double& weight = proposals[in.get_string()];
    weight = std::max(weight, in.get<double>());
  }
  return proposals;
}

Bytes merge_proposals(const Bytes& left, const Bytes& right) {
  return encode(decode(right, decode(left)));
}

Task<std::uint64_t> largest(Comm& comm, std::uint64_t value) {
  return allreduce(comm, value, std::ranges::max);
}

}  // namespace

/// What rank 0 decides about a segment.
struct ArchiveWriter::Plan {
  std::vector<std::string> names;
  /// By the hash of a key, the row of that region's time. Those of its hardware events follow.
  std::unordered_map<std::uint64_t, std::size_t> rows;

  Bytes encoded() const {
    ByteWriter out;
    out.put_varint(names.size());
    for (const std::string& name : names) {
      out.put_string(name);
    }
    out.put_varint(rows.size());
    for (const auto& [hash, row] : rows) {
      out.put(hash);
      out.put_varint(row);
    }

    return out.take();
  }

  static Plan decoded(ByteView bytes) {
    ByteReader in(bytes);
    Plan plan;
    for (auto count = in.get_varint(); count > 0; --count) {
      plan.names.push_back(in.get_string());
    }
    for (auto count = in.get_varint(); count > 0; --count) {
      const auto hash = in.get<std::uint64_t>();
      plan.rows[hash] = in.get_varint();
    }

    return plan;
  }
};

Task<bool> ArchiveWriter::append(Comm& comm, Effort& effort, bool finished) {
  const StepCells program_steps = co_await agree_on_steps(comm, effort, finished);
  if (program_steps.empty()) {
    co_return false;
  }
  const std::uint32_t cells = std::reduce(program_steps.begin(), program_steps.end());
  const Proposals own = co_await propose(comm, effort, cells);
  Bytes message = co_await reduce(comm, encode(own), merge_proposals);
  if (comm.rank() == 0) {
    message = make_plan(decode(message)).encoded();
  }
  message = co_await broadcast(comm, std::move(message));
  const Plan plan = Plan::decoded(message);
  const StepCells step_cells = fit_steps(program_steps, plan.names.size(), effort.ledger().shift());
  const std::size_t steps = step_cells.size();
  const std::vector<double> rows = make_rows(effort, plan, step_cells);
  effort.ledger().drop(cells);

  const ParallelJob job(plan.names, static_cast<std::size_t>(comm.size()), steps, options_.codec,
                        options_.out / "load.wsl");
  co_await appender_.append(comm, job, RankRows(rows.data(), steps));
  co_return true;
}

Task<StepCells> ArchiveWriter::agree_on_steps(Comm& comm, Effort& effort, bool finished) {
  Ledger& ledger = effort.ledger();
  const std::uint64_t any_marks = co_await largest(comm, effort.step_source() == StepSource::marks ? 1 : 0);
  if (any_marks != 0) {
    effort.follow_marks();
  }
  const std::uint64_t any_unfinished = co_await largest(comm, finished ? 0 : 1);
  if (Turns* const turns = effort.turns()) {
    if (finished) {
      effort.book_since_stop();
    }
    co_return co_await turns->agree(comm, any_unfinished == 0);
  }
  const bool marked = any_marks != 0 || effort.step_source() == StepSource::pcontrol;
  if (marked && any_unfinished == 0) {
    const std::uint64_t any_repeats = co_await largest(comm, effort.tail_repeats() ? 1 : 0);
    if (any_repeats == 0) {
      effort.fold_tail();
    }
  }
  ledger.reach(effort.ticks());
  const std::uint64_t shift = co_await largest(comm, ledger.shift());
  ledger.raise_shift_to(static_cast<unsigned>(shift));

  const std::uint64_t whole_cells = ledger.cell_of(effort.ticks());
  if (any_unfinished == 0) {
    const std::uint64_t most = co_await largest(comm, whole_cells + 1);
    co_return StepCells(most, 1);
  }
  const std::uint64_t fewest =
      co_await allreduce(comm, finished ? UINT64_MAX : whole_cells, std::ranges::min);
  co_return StepCells(fewest, 1);
}

Task<Proposals> ArchiveWriter::propose(Comm& comm, Effort& effort, std::uint32_t cells) const {
  std::map<RegionId, double> seconds{{other_work, 0}, {other_mpi, 0}};
  double all_seconds = 0;
  double work_seconds = 0;
  for (const Ledger::Entry& entry : effort.ledger().entries()) {
    if (entry.cell < cells && entry.series % effort.metrics() == 0 &&
        entry.series / effort.metrics() != traced_pieces) {
      const RegionId region = entry.series / effort.metrics();
      seconds[region] += entry.amount;
      all_seconds += effort.holds_seconds(entry.series) ? entry.amount : 0;
      work_seconds += is_work(effort.kind_of(region)) ? entry.amount : 0;
    }
  }
  const double most_work_seconds = co_await allreduce(comm, work_seconds, std::ranges::max);
  Proposals proposals;
  for (const auto& [region, spent] : seconds) {
    const RegionKind kind = effort.kind_of(region);
    const double share = spent / std::max(is_work(kind) ? most_work_seconds : all_seconds, 1e-12);
    if (!is_automatic(kind) || (region < listed_.size() && listed_[region])) {
      proposals[effort.key_of(region)] = always;
    } else if (share > negligible_share) {
      proposals[effort.key_of(region)] = share;
    }
  }
  co_return proposals;
}

ArchiveWriter::Plan ArchiveWriter::make_plan(const Proposals& proposals) {
  std::map<std::size_t, std::vector<std::uint64_t>> keys_of_region;
  for (const auto* proposal : heaviest_first(proposals)) {
    if (const auto region = catalogue_.admit(proposal->first)) {
      keys_of_region[*region].push_back(hash_of(proposal->first));
    }
  }
  Plan plan;
  for (const auto& [number, keys] : keys_of_region) {
    const ListedRegion& region = catalogue_.regions()[number];
    for (const std::uint64_t key : keys) {
      plan.rows[key] = plan.names.size();
    }
    plan.names.push_back(region.name);
    if (is_work(region.kind)) {
      for (const std::string& event : options_.hardware_events) {
        plan.names.push_back(fmt::format("{} {} in {}", counter_prefix, event, region.name));
      }
    }
  }

  return plan;
}

StepCells ArchiveWriter::fit_steps(const StepCells& steps, std::size_t rows, unsigned shift) {
  // The encoder needs several times the memory of its rows.
  const std::size_t most_steps = std::max<std::size_t>(options_.memory_bytes / 4 / sizeof(double) / rows, 1);
  const std::size_t together = divide_up(steps.size(), most_steps);
  StepCells fitted(divide_up(steps.size(), together));
  for (std::size_t step = 0; step < steps.size(); ++step) {
    fitted[step / together] += steps[step];
  }
  const std::uint64_t merged = std::uint64_t{together} << shift;
  if (stretches_.empty() || stretches_.back().merged != merged) {
    stretches_.push_back({.merged = merged});
  }
  stretches_.back().steps += fitted.size();
  steps_written_ += steps.size() << shift;
  return fitted;
}

std::vector<double> ArchiveWriter::make_rows(Effort& effort, const Plan& plan, const StepCells& step_cells) {
  constexpr std::size_t no_row = SIZE_MAX;
  std::vector<std::size_t> row_of(effort.regions(), no_row);
  listed_.resize(effort.regions());
  for (RegionId region = 0; region < effort.regions(); ++region) {
    if (region == traced_pieces) {
      continue;
    }
    const RegionKind kind = effort.kind_of(region);
    if (const auto found = plan.rows.find(hash_of(effort.key_of(region))); found != plan.rows.end()) {
      row_of[region] = found->second;
      listed_[region] = true;
    } else if (kind != RegionKind::counter) {
      row_of[region] = row_of[is_work(kind) ? other_work : other_mpi];
    }
  }
  const std::size_t steps = step_cells.size();
  const std::vector<std::uint32_t> step_of = group_of_each(step_cells);
  const Ledger& ledger = effort.ledger();
  std::vector<double> rows(plan.names.size() * steps);
  const std::size_t earlier_steps = pieces_by_step_.size();
  pieces_by_step_.resize(options_.trace ? earlier_steps + steps : 0);
  for (const Ledger::Entry& entry : ledger.entries()) {
    if (entry.series == traced_pieces * effort.metrics() && entry.cell < step_of.size()) {
      pieces_by_step_[earlier_steps + step_of[entry.cell]] += entry.amount;
    }
    if (const std::size_t row = row_of[entry.series / effort.metrics()];
        row != no_row && entry.cell < step_of.size()) {
      rows[(row + entry.series % effort.metrics()) * steps + step_of[entry.cell]] += entry.amount;
    }
  }
  // Steps that this rank never began are gaps, not idle time.
  const std::uint64_t last_cell = ledger.cell_of(effort.ticks());
  std::size_t steps_begun = last_cell < step_of.size() ? step_of[last_cell] + 1 : steps;
  steps_begun = effort.ticks() < ledger.first_tick() ? 0 : steps_begun;
  for (std::size_t row = 0; row < plan.names.size(); ++row) {
    std::ranges::fill(std::span(rows).subspan(row * steps, steps).subspan(steps_begun), std::nan(""));
  }
  return rows;
}

}  // namespace wavescale::probe
