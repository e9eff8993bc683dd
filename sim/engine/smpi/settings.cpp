#include <fmt/core.h>

#include <wavescale/engine/smpi/settings.hpp>

namespace wavescale {

std::vector<std::string> simgrid_model_settings() {
  return {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "surf/precision:1e-12",
          "smpi/simulate-computation:no"};
}

std::vector<std::string> simgrid_mpi_settings(const MpiCosts& mpi, bool eager_sends) {
  const std::uint64_t first_rendezvous_size = eager_sends ? mpi.eager_limit + 1 : 0;
  return {fmt::format("smpi/os:0:{}:0", mpi.send_overhead), fmt::format("smpi/ois:0:{}:0", mpi.send_overhead),
          fmt::format("smpi/or:0:{}:0", mpi.receive_overhead),
          fmt::format("smpi/send-is-detached-thresh:{}", first_rendezvous_size),
          fmt::format("smpi/async-small-thresh:{}", first_rendezvous_size)};
}

}  // namespace wavescale
