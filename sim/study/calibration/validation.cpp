#include <algorithm>
#include <map>

#include <wavescale/engine/event/loggp.hpp>
#include <wavescale/host/child_process.hpp>
#include <wavescale/host/progress.hpp>
#include <wavescale/platform/topology/readers.hpp>
#include <wavescale/study/calibration/validation.hpp>

namespace wavescale::calibration {
namespace {

/// Of sorted values, between the two nearest.
double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

/// The first node that is further from node 0 than node 1 is, or else node 1.
int node_under_other_switch(const platform::Platform& platform) {
  const auto topology = platform.topology(std::min(256, platform.node_limit.value_or(256)));
  for (int node = 2; node < std::min(topology->nodes(), platform.node_limit.value_or(256)); ++node) {
    if (topology->path_cost(0, node).latency > topology->path_cost(0, 1).latency) {
      return node;
    }
  }
  return 1;
}

platform::Placement placement_of(const platform::Platform& platform, const Measurement& point) {
  platform::Placement placement;
  if (point.allocation) {
    for (const int node : point.allocation->nodes) {
      placement.nodes.insert(placement.nodes.end(), static_cast<std::size_t>(point.ranks_per_node), node);
    }
  } else if (point.benchmark == "pingpong_other_switch" && point.nodes == 2) {
    placement.nodes = {0, node_under_other_switch(platform)};
  }
  if (!placement.nodes.empty()) {
    placement.kind = platform::Placement::Kind::listed;
  }
  return placement;
}

void predict(const platform::Platform& platform, std::vector<Point>& points, std::size_t jobs) {
  const auto messages_of = [&](const Point& point) {
    return microbench::Benchmark(point).messages(platform.mpi.library);
  };
  double all = 0;
  for (const Point& point : points) {
    all += messages_of(point);
  }
  host::Progress progress;
  double done = 0;
  host::ask_children(
      points.size(), jobs,
      [&](std::size_t index) { return fields::text_of(simulate_point(platform, points[index])); },
      [&](std::size_t index, const auto& answer) {
        fields::from_text(answer(), points[index].predicted_s);
        progress.show("simulating", (done += messages_of(points[index])) / all);
      });
}

}  // namespace

double simulate_point(const platform::Platform& platform, const Measurement& point) {
  const microbench::Benchmark benchmark(point);
  platform::Platform job = platform;
  job.node.ranks = point.ranks_per_node;
  if (benchmark.buffer_bytes() <= job.node.cache) {
    job.node.memory_bandwidth = platform::unlimited;
  }
  if (point.allocation && !point.allocation->sides.empty()) {
    job.topology = [&](int /*nodes*/) {
      return platform::with_sides(*platform.topology(1), point.allocation->sides);
    };
  }
  const platform::Machine machine(std::move(job), point.ranks(), placement_of(platform, point));
  std::vector<double> times(static_cast<std::size_t>(point.ranks()));
  const auto time_rank = [&](Comm& comm) -> Task<> {
    const double seconds = co_await benchmark.time_rank(comm);
    times[static_cast<std::size_t>(comm.rank())] = seconds;
  };
  engine::LogGpEngine(machine,
                      engine::NetworkOptions{.routing = platform.adaptive ? engine::Routing::adaptive
                                                                          : engine::Routing::deterministic})
      .run(time_rank);
  return benchmark.figure(times);
}

Errors Errors::of(std::span<const Point> points) {
  if (points.empty()) {
    return {};
  }
  std::vector<double> errors(points.size());
  std::ranges::transform(points, errors.begin(), &Point::error);
  std::ranges::sort(errors);
  const double bias = quantile(errors, 0.5);
  const auto within_two =
      std::ranges::count_if(errors, [](double error) { return error >= -0.5 && error <= 1; });
  std::ranges::transform(errors, errors.begin(), [](double error) { return std::abs(error); });
  std::ranges::sort(errors);
  return {points.size(), quantile(errors, 0.5), quantile(errors, 0.9),
          static_cast<double>(within_two) / static_cast<double>(points.size()), bias};
}

Validation validate(const platform::Platform& platform, const Measurements& measurements, std::size_t jobs) {
  Validation result{.platform = platform.name, .source = measurements.source, .notes = measurements.notes};
  for (const Measurement& point : measurements.points) {
    if (microbench::Benchmark(point).messages(platform.mpi.library) > most_point_messages) {
      ++result.left_out;
    } else {
      result.points.push_back({point});
    }
  }
  if (result.points.empty()) {
    throw InputError("every measurement takes over {:.0f} messages, which is the limit", most_point_messages);
  }
  predict(platform, result.points, jobs);
  result.errors = Errors::of(result.points);
  std::map<std::pair<std::string, std::string>, std::vector<Point>> series;
  for (const Point& point : result.points) {
    series[{point.benchmark, point.algorithm}].push_back(point);
  }
  for (const auto& [names, points] : series) {
    result.benchmarks.push_back({names.first, names.second, Errors::of(points)});
  }
  const bool has_collectives = std::ranges::any_of(
      result.points, [](const Point& point) { return microbench::Benchmark(point).leaves_choice(); });
  if (has_collectives && platform.mpi.library == Library::none) {
    result.notes.emplace_back(
        "the platform names no mpi.library, so each collective uses one algorithm at all sizes");
  }
  return result;
}

}  // namespace wavescale::calibration
