#include <cmath>
#include <map>
#include <set>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/files/table.hpp>
#include <wavescale/platform/topology/readers.hpp>
#include <wavescale/study/calibration/allocations.hpp>

namespace wavescale::calibration {
namespace {

using microbench::Allocation;

/// Nodes, and ranks on each or 0 for any number.
using JobSize = std::pair<int, int>;

std::map<JobSize, std::vector<int>> nodes_by_job(const Table& table) {
  const auto whole = [&](std::size_t row, std::string_view name) {
    const auto column = std::ranges::find(table.names, name);
    if (column == table.names.end()) {
      throw InputError("it has no column `{}`", name);
    }
    const double value = table.cells(row, static_cast<std::size_t>(column - table.names.begin()));
    if (value != std::floor(value) || value < 0 || value >= platform::max_nodes) {
      throw InputError("line {}: {} must be a whole number that is not negative", table.lines[row], name);
    }
    return static_cast<int>(value);
  };
  const bool has_ranks = std::ranges::count(table.names, "ranks_per_node") > 0;
  std::map<JobSize, std::vector<int>> jobs;
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    jobs[{whole(row, "nodes"), has_ranks ? whole(row, "ranks_per_node") : 0}].push_back(whole(row, "node"));
  }
  for (const auto& [size, nodes] : jobs) {
    const std::size_t different = std::set(nodes.begin(), nodes.end()).size();
    if (different != nodes.size() || std::ssize(nodes) != size.first) {
      throw InputError("the job of {} nodes has {} rows, with {} different nodes", size.first, nodes.size(),
                       different);
    }
  }
  return jobs;
}

}  // namespace

void allocate_nodes(Measurements& measurements, const std::filesystem::path& table) {
  const std::string text = read_text(table);
  std::map<JobSize, std::shared_ptr<const Allocation>> known;
  try {
    for (auto& [size, nodes] : nodes_by_job(parse_table(text))) {
      known[size] = std::make_shared<Allocation>(Allocation{.nodes = std::move(nodes)});
    }
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.string(), error.what());
  }
  std::size_t unlisted = 0;
  for (Measurement& point : measurements.points) {
    const auto& own = known[{point.nodes, point.ranks_per_node}];
    point.allocation = own ? own : known[{point.nodes, 0}];
    unlisted += point.allocation ? 0 : 1;
  }
  if (unlisted == measurements.points.size()) {
    throw InputError("{} lists none of the measured jobs", table.string());
  }
  if (unlisted > 0) {
    measurements.notes.push_back(
        fmt::format("{} points are of jobs that {} does not list, and run on the first nodes", unlisted,
                    table.filename().string()));
  }
}

void allocate_shape(Measurements& measurements, std::string_view shape) {
  constexpr std::size_t most_sides = 8;
  const std::string text = lower_case(shape);
  std::vector<int> sides;
  double nodes = 1;
  for (const std::string_view word : split(text, 'x')) {
    nodes *= sides.emplace_back(parse_number<int>(trim(word)).value_or(0));
    if (sides.back() < 1 || sides.size() > most_sides) {
      throw InputError(R"("{}" is no shape; write up to {} sides, as in 8x8x16)", shape, most_sides);
    }
  }
  if (std::ranges::count(measurements.points, nodes, &Measurement::nodes) == 0) {
    throw InputError("the shape {} has {:.0f} nodes, and no measured job has", shape, nodes);
  }
  for (Measurement& point : measurements.points) {
    if (point.nodes != nodes) {
      continue;
    }
    if (point.allocation) {
      throw InputError("the job of {} nodes is given a shape twice, or a shape and its nodes", point.nodes);
    }
    point.allocation = std::make_shared<Allocation>(Allocation{.sides = sides});
  }
}

}  // namespace wavescale::calibration
