#include <numeric>
#include <ranges>

#include <nlohmann/json.hpp>

#include <wavescale/base/memory.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/cli/replay_arguments.hpp>
#include <wavescale/engine/smpi/export.hpp>
#include <wavescale/platform/graph_figures.hpp>

namespace wavescale::cli {
namespace {

constexpr platform::LinkId most_measured_links = 1U << 25U;
/// Its place, and its line of the hostfile as that grows.
constexpr double exported_rank_bytes = 32;

struct PlatformArguments {
  std::string platform;
  std::optional<std::string> placement;
  std::optional<std::int64_t> ranks;
  std::string out;
  bool json = false;

  platform::Platform read() const { return platform::read_platform(platform, "", engine::read_simgrid_xml); }

  platform::Machine place(platform::Platform kind, std::int64_t count) const {
    const Options options({{"ranks", count}, {"placement", placement_key(placement.value_or("block"))}}, "",
                          "");
    const platform::Placement chosen = platform::read_placement(options, 1);
    if (chosen.kind == platform::Placement::Kind::graph) {
      throw InputError("--placement: graph follows a trace's messages, so it is for `replay`");
    }
    return {std::move(kind), options.count("ranks", {1, platform::max_ranks}), chosen};
  }
};

Exit list(const PlatformArguments& arguments) {
  Json platforms = Json::array();
  for (const platform::BuiltInPlatform& built_in : platform::built_in_platforms()) {
    const platform::Platform platform = platform::read_platform(built_in.name, "");
    platforms.push_back({{"name", platform.name}, {"description", platform.description}});
    if (!arguments.json) {
      fmt::print("{:<10} {}\n", platform.name, platform.description);
    }
  }
  if (arguments.json) {
    print_json({{"platforms", platforms}});
  }
  return Exit::done;
}

/// The real machine, all of a fixed one, or else a modest one.
std::int64_t usual_ranks(const platform::Platform& platform) {
  if (!platform.hosts.empty()) {
    const auto usable = std::views::take(platform.hosts, platform.node_limit.value_or(INT32_MAX)) |
                        std::views::transform(&platform::Host::ranks);
    return std::accumulate(usable.begin(), usable.end(), std::int64_t{0});
  }
  const int fixed_or_smallest = platform.topology(1)->nodes();
  const int nodes = fixed_or_smallest == platform.topology(1 << 20)->nodes()
                        ? fixed_or_smallest
                        : platform.node_limit.value_or(platform.real_nodes.value_or(512));
  return std::min<std::int64_t>(
      std::int64_t{std::min(nodes, platform.node_limit.value_or(nodes))} * platform.node.ranks,
      platform::max_ranks);
}

void print_figures(const platform::GraphFigures& figures) {
  fmt::print("  links          {}, counting each way\n", format_count(figures.links));
  fmt::print("  diameter       {}{} links\n", figures.distances_exact ? "" : "at least ", figures.diameter);
  fmt::print("  mean distance  {:.2f} links{}\n", figures.mean_distance,
             figures.distances_exact ? "" : ", from a sample of the nodes");
  fmt::print("  bisection      {} each way{}\n",
             format_quantity(figures.bisection_bandwidth, Dimension::bandwidth),
             figures.bisection_exact ? "" : ", the least of the cuts tried");
}

void print_machine(const platform::Machine& machine, const platform::GraphFigures* figures) {
  const platform::Platform& platform = machine.platform();
  fmt::print("{}{}{}\n\n", platform.name, platform.description.empty() ? "" : ": ", platform.description);
  fmt::print("  shape          {}, for {} ranks\n", machine.topology().shape(),
             format_count(static_cast<std::uint64_t>(machine.ranks())));
  fmt::print("  nodes          {}, {} {} ranks of {}\n",
             format_count(static_cast<std::uint64_t>(machine.topology().nodes())),
             platform.hosts.empty() ? "each with" : "which differ, with up to", platform.node.ranks,
             format_quantity(platform.node.core_speed, Dimension::speed));
  if (figures) {
    print_figures(*figures);
  }
  fmt::print("  accuracy       {}\n", describe_accuracy(platform));
  fmt::print("\n");
  for (const auto& section : platform.resolved->items()) {
    if (!section.value().is_object()) {
      continue;
    }
    fmt::print("  {}\n", section.key());
    for (const auto& item : section.value().items()) {
      const Json& value = item.value();
      const std::string text = value.size() > 8 ? fmt::format("{} entries", value.size()) : value.dump();
      fmt::print("    {}: {}\n", item.key(), value.is_string() ? value.get<std::string>() : text);
    }
  }
}

Exit show(const PlatformArguments& arguments) {
  const platform::Platform platform = arguments.read();
  const platform::Machine machine =
      arguments.place(platform, arguments.ranks.value_or(usual_ranks(platform)));
  const platform::Topology& topology = machine.topology();
  const bool measurable = topology.has_graph() && topology.link_ids() <= most_measured_links;
  const auto figures =
      measurable ? std::make_unique<platform::GraphFigures>(platform::measure_graph(topology)) : nullptr;
  if (!measurable) {
    print_notes({fmt::format(
        "no distances or bisection, since {}",
        topology.has_graph() ? "the links are too many" : "a SimGrid file does not say where links end")});
  }
  if (!arguments.json) {
    print_machine(machine, figures.get());
    return Exit::done;
  }
  Json json{{"name", platform.name},
            {"shape", topology.shape()},
            {"nodes", topology.nodes()},
            {"ranks", machine.ranks()}};
  if (figures) {
    json.update({{"links", figures->links},
                 {"diameter", figures->diameter},
                 {"mean_distance", figures->mean_distance},
                 {"distances_exact", figures->distances_exact},
                 {"bisection_bandwidth", figures->bisection_bandwidth},
                 {"bisection_exact", figures->bisection_exact}});
  }
  json["platform"] = *platform.resolved;
  print_json(json);
  return Exit::done;
}

Exit export_files(const PlatformArguments& arguments) {
  check_range("--ranks", arguments.ranks, 1, platform::max_ranks);
  require_memory(exported_rank_bytes * static_cast<double>(arguments.ranks.value()), "--ranks: this export");
  if (!engine::export_to_simgrid(arguments.place(arguments.read(), arguments.ranks.value()), arguments.out)) {
    print_notes({"the routes are too many to list, so SimGrid will take shortest ones of its own"});
  }
  fmt::print("smpirun $(cat {}) PROGRAM\n", (std::filesystem::path(arguments.out) / "smpirun.args").string());
  return Exit::done;
}

}  // namespace

Command platform_command() {
  const auto arguments = std::make_shared<PlatformArguments>();
  const auto in_child = [arguments](Exit (*job)(const PlatformArguments&)) {
    return [arguments, job] { return isolated([&] { return job(*arguments); }); };
  };
  const Option name{"NAME", &arguments->platform, platform_help};
  const Option json = json_option(arguments->json);
  return {
      .name = "platform",
      .summary = "List, describe and export machine models",
      .subcommands = {
          {.name = "list",
           .summary = "List the built-in platforms",
           .example = "wavescale platform list",
           .options = {json},
           .run = in_child(list)},
          {.name = "show",
           .summary = "Show a platform's parameters, their sources, and its network's figures",
           .example = "wavescale platform show bgq --ranks 8192",
           .options = {name,
                       {"--ranks", &arguments->ranks, "Size it for this many; by default the whole machine"},
                       json},
           .run = in_child(show)},
          {.name = "export",
           .summary = "Write a platform, a hostfile and the arguments that smpirun needs",
           .example = "wavescale platform export bgl --ranks 512 --out bgl512",
           .options = {name,
                       {"--ranks", &arguments->ranks, "How many ranks will run", true},
                       {"--out", &arguments->out, "The folder for the three files", true},
                       placement_option(arguments->placement, false)},
           .run = [arguments] {
             // Release 0.1 hid an unfinished export as a draft of "files".
             return isolated([&] { return export_files(*arguments); },
                             {arguments->out, std::filesystem::path(arguments->out) / "files"});
           }}}};
}

}  // namespace wavescale::cli
