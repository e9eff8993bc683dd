#include <nlohmann/json.hpp>

#include <wavescale/cli/machine_arguments.hpp>
#include <wavescale/engine/smpi/smpi.hpp>

namespace wavescale::cli {

Option MachineArguments::placement_option(bool has_traffic) {
  return {"--placement", &placement,
          fmt::format("block (the default), cyclic, curve, random, {}or a file with each rank's node",
                      has_traffic ? "graph, " : "")};
}

Platform MachineArguments::read() const {
  return read_platform(platform, "", read_simgrid_xml);
}

Machine MachineArguments::place(Platform read, std::int64_t ranks,
                                const std::function<std::vector<Exchange>()>& traffic) const {
  Json given{{"ranks", ranks}, {"placement", placement.value_or("block")}};
  if (placement && std::filesystem::is_regular_file(*placement)) {
    given["placement"] = {{"file", *placement}};
  }
  const Options options(given, "", "");
  Placement chosen = read_placement(options, 1);
  if (chosen.kind == Placement::Kind::graph) {
    if (!traffic) {
      throw InputError("--placement: graph follows a trace's messages, so it is for `replay`");
    }
    chosen.traffic = traffic();
  }
  return {std::move(read), options.count("ranks", {1, max_ranks}), chosen};
}

}  // namespace wavescale::cli
