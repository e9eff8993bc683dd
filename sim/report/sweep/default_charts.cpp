#include <algorithm>

#include <wavescale/report/sweep/sweep.hpp>

namespace wavescale::report {
namespace {

/// The varied key that makes the best x axis: one that begins so, that every case has, of numbers, and of
/// many.
std::string choose_x(const Sweep& sweep, std::string_view preferred) {
  return std::ranges::max(sweep.vary, {}, [&](const std::string& key) {
    const std::vector<Entry> values = sweep.values_of(key);
    const auto numbers =
        std::ranges::count_if(values, [](const Entry& value) { return as_quantity(value).has_value(); });
    return std::tuple(values.size() > 1, key != seed_key, key.starts_with(preferred), numbers > 1,
                      std::ranges::count(values, Entry()) == 0, values.size());
  });
}

}  // namespace

std::vector<ChartSpec> default_charts(const Sweep& sweep) {
  if (sweep.vary.empty()) {
    return {};
  }
  const std::string scale = choose_x(sweep, "ranks");
  const std::string bound = choose_x(sweep, "codec.");
  std::vector<ChartSpec> specs{
      {.name = "time",
       .title = "Compressing, and writing raw instead",
       .x = scale,
       .y = {"simulated.compress_s", "simulated.raw_dump_s"},
       .fit = scale == "ranks" ? std::optional(Range{0, Limits().max}) : std::nullopt},
      {.name = "overhead", .x = scale, .y = {"simulated.overhead"}},
      {.name = "ratio", .x = bound, .y = {"data.ratio"}},
      {.name = "error", .x = bound, .y = {"error.nrmse", "error.max"}, .y_axis = {"error over range"}},
      {.name = "application", .x = scale, .y = {"simulated.app_s"}}};
  if (bound.starts_with("codec.")) {
    specs.push_back({.name = "ratio-by-error", .x = "error.nrmse", .y = {"data.ratio"}});
  }
  ChartSpec phases{.name = "phases", .title = "Compression, phase by phase", .x = scale};
  std::ranges::copy_if(sweep.columns, std::back_inserter(phases.y),
                       [](const std::string& key) { return key.starts_with("simulated.phases."); });
  // With a line for each phase, there is room for only one setting of the other keys.
  if (!phases.y.empty() && draw(sweep, phases).series.size() <= phases.y.size()) {
    specs.push_back(std::move(phases));
  }
  std::erase_if(specs, [&](const ChartSpec& spec) { return draw(sweep, spec).series.empty(); });
  return specs;
}

}  // namespace wavescale::report
