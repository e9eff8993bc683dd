#include <numeric>

#include <wavescale/study/prediction/measuring.hpp>
#include <wavescale/trace/format.hpp>

namespace wavescale::prediction {
namespace {

double calls_in(const predict::Totals& totals) {
  return std::reduce(totals.site_calls.begin(), totals.site_calls.end());
}

/// Tiles are coded side by side, so coding takes as long as for the hardest region. The other phases grow
/// with each, and its bytes on all ranks have to pass the storage.
void add_pooled_regions(Stage& stage, const run::Result& result, const predict::Grid& small,
                        const std::filesystem::path& folder, run::MeasuringCost& cost) {
  const auto perform = [&](std::optional<std::size_t> regions) {
    std::filesystem::create_directory(folder);
    run::Result done = stage.perform(small, regions, folder);
    std::filesystem::remove_all(folder);
    return done;
  };
  const run::Result many = perform(std::nullopt);
  const bool was_pooled = result.regions.size() < many.regions.size();
  const run::Result few = perform(was_pooled ? result.regions.size() : 2);
  const double times =
      static_cast<double>(cost.regions - result.regions.size()) /
      static_cast<double>(std::max<std::size_t>(many.regions.size() - few.regions.size(), 1));
  const double more_bytes = times *
                            std::max(static_cast<double>(many.data.compressed_bytes) -
                                         static_cast<double>(few.data.compressed_bytes),
                                     0.0) *
                            static_cast<double>(result.ranks) / small.ranks();
  constexpr auto code = static_cast<std::size_t>(Phase::code);
  const double more_coding_s = many.simulated.phases.seconds[code] - few.simulated.phases.seconds[code];
  cost.archive_bytes += more_bytes;
  cost.collecting_s +=
      (was_pooled ? more_coding_s : 0) +
      times * std::max(many.simulated.compress_s - few.simulated.compress_s - more_coding_s, 0.0) +
      more_bytes / stage.request().platform.storage.total_bandwidth;
}

}  // namespace

run::MeasuringCost cost_of_measuring(Stage& stage, const run::Result& result, const predict::Grid& small,
                                     const std::filesystem::path& folder) {
  const predict::Predicted& target = stage.target();
  const predict::Model& model = *target.model();
  const predict::Recording& base = model.base();
  run::MeasuringCost cost{.regions = std::max(base.regions, target.parts().size()),
                          .collecting_s = result.simulated.compress_s,
                          .archive_bytes = static_cast<double>(result.data.compressed_bytes)};
  if (cost.regions > result.regions.size()) {
    add_pooled_regions(stage, result, small, folder, cost);
  }
  const double calls = calls_in(target.program().totals()) /
                       std::max(calls_in(model.totals_on(model.grid(), base.steps)), 1.0);
  if (base.record) {
    const probe::ProbePhases& phases = base.record->cost.phases;
    cost.interception_s = target.settings().replay.compute_scale *
                          (phases.interception * calls * base.ranks() / target.ranks() + phases.unwinding);
  }
  const platform::Storage& storage = stage.request().platform.storage;
  cost.trace_bytes = static_cast<double>(trace::encode(base.trace).size()) * calls;
  cost.trace_s = storage.create_cost + storage.file_cost +
                 cost.trace_bytes / std::min(storage.io_node_bandwidth, storage.total_bandwidth);
  cost.overhead =
      ((base.record ? cost.interception_s : 0) + cost.collecting_s + cost.trace_s) / result.simulated.app_s;
  return cost;
}

}  // namespace wavescale::prediction
