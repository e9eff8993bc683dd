#include <nlohmann/json.hpp>

#include <wavescale/cli/machine_arguments.hpp>
#include <wavescale/engine/smpi/smpi.hpp>

namespace wavescale::cli {

Option MachineArguments::placement_option() {
  return {"--placement", &placement,
          "block (the default), cyclic, curve, random, or a file with each rank's node"};
}

Platform MachineArguments::read() const {
  return read_platform(platform, "", read_simgrid_xml);
}

Machine MachineArguments::place(Platform read, std::int64_t ranks) const {
  Json given{{"ranks", ranks}, {"placement", placement.value_or("block")}};
  if (placement && std::filesystem::is_regular_file(*placement)) {
    given["placement"] = {{"file", *placement}};
  }
  const Options options(given, "", "");
  return {std::move(read), options.count("ranks", {1, max_ranks}), read_placement(options, 1)};
}

}  // namespace wavescale::cli
