#include <algorithm>

#include <nlohmann/json.hpp>

#include <wavescale/base/units.hpp>
#include <wavescale/probe/summary.hpp>

namespace wavescale::probe {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_steps(StepSource source, const ProbeOptions& options) {
  switch (source) {
    case StepSource::marks:
      return "wavescale_step()";
    case StepSource::pcontrol:
      return fmt::format("MPI_Pcontrol({})", options.pcontrol_level);
    case StepSource::windows:
      return fmt::format("windows of {}", format_quantity(options.window_s, Dimension::time));
    default:
      return "collectives on MPI_COMM_WORLD";
  }
}

Json path_json(const Location& location) {
  Json path = Json::array({info_of(location.call).name});
  for (const Frame& frame : location.frames) {
    path.push_back(frame.function == frame.place ? frame.place
                                                 : fmt::format("{} ({})", frame.function, frame.place));
  }
  return path;
}

Json region_json(const ListedRegion& region) {
  Json json{{"name", region.name}};
  if (region.locations.size() == 2) {
    json["from"] = path_json(region.locations[0]);
    json["to"] = path_json(region.locations[1]);
  } else if (!region.locations.empty()) {
    json["at"] = path_json(region.locations[0]);
  }
  return json;
}

double overhead_of(const Cost& cost) {
  return cost.run > 0 ? cost.own / cost.run : 0;
}

}  // namespace

Cost merge_costs(const Cost& left, const Cost& right) {
  Cost both;
  for (const auto seconds : {&Cost::run, &Cost::start, &Cost::interception, &Cost::unwinding, &Cost::writing,
                             &Cost::own, &Cost::flush_wait, &Cost::final_wait}) {
    both.*seconds = std::max(left.*seconds, right.*seconds);
  }
  for (const auto count : {&Cost::calls, &Cost::ranks_out_of_names, &Cost::ranks_with_threads}) {
    both.*count = left.*count + right.*count;
  }
  return both;
}

std::uint64_t Summary::steps() const {
  std::uint64_t steps = 0;
  for (const Stretch& stretch : writer->stretches()) {
    steps += stretch.steps;
  }
  return steps;
}

std::vector<std::string> Summary::notes() const {
  std::vector<std::string> notes;
  if (!complete) {
    notes.emplace_back("the program had not reached MPI_Finalize; these are the steps up to its last flush");
  }
  if (complete && steps() == 1) {
    notes.push_back(
        fmt::format("{} made one step of the whole run; time windows, as with --steps 100ms, make more",
                    describe_steps(step_source, *options)));
  }
  if (const auto merged = std::ranges::max(writer->stretches(), {}, &Stretch::merged).merged; merged > 1) {
    notes.push_back(
        fmt::format("to stay within {}, up to {} {} were merged into one step, which hides imbalance that "
                    "changes faster; "
                    "raise --memory or set --flush-every",
                    format_quantity(static_cast<double>(options->memory_bytes), Dimension::size),
                    format_count(merged), step_source == StepSource::collectives ? "collectives" : "steps"));
  }
  if (writer->catalogue().turned_any_away()) {
    notes.emplace_back(R"(some regions found no room and are counted under "other"; --regions makes more)");
  }
  if (cost.ranks_out_of_names > 0) {
    notes.push_back(
        fmt::format(R"(the program uses too many names: further regions are counted under "other", )"
                    "and further counters are left out"));
  }
  if (cost.ranks_with_threads > 0) {
    notes.emplace_back("several threads of a rank were recorded, and their times are added up");
  }
  return notes;
}

std::string Summary::json() const {
  Json json{{"schema", 1},
            {"program", program},
            {"mpi", mpi},
            {"complete", complete},
            {"ranks", ranks},
            {"steps", steps()},
            {"steps_from", describe_steps(step_source, *options)},
            {"clock", options->cpu_time ? "cpu" : "wall"},
            {"run_s", cost.run},
            {"calls", cost.calls},
            {"cost",
             {{"overhead", overhead_of(cost)},
              {"own_s", cost.own},
              {"phases",
               {{"start", cost.start},
                {"interception", cost.interception},
                {"unwinding", cost.unwinding},
                {"writing", cost.writing}}},
              {"flush_wait_s", cost.flush_wait},
              {"final_wait_s", cost.final_wait}}},
            {"notes", notes()}};
  if (simulated) {
    json["clock"] = "simulated";
  }
  if (trace_bytes) {
    json["trace_bytes"] = *trace_bytes;
  }
  for (const Stretch& stretch : writer->stretches()) {
    json["stretches"].push_back({{"steps", stretch.steps}, {"merged", stretch.merged}});
  }
  for (const ListedRegion& region : writer->catalogue().regions()) {
    json["regions"].push_back(region_json(region));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string Summary::line() const {
  return fmt::format("recorded {} ranks x {} steps x {} regions in {}; the probe took {}, {:.2f}% of the run",
                     format_count(static_cast<std::uint64_t>(ranks)), format_count(steps()),
                     writer->catalogue().regions().size(), options->out.string(),
                     format_quantity(cost.own, Dimension::time), 100 * overhead_of(cost));
}

}  // namespace wavescale::probe
