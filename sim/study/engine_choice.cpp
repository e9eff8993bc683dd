#include <nlohmann/json.hpp>

#include <wavescale/study/engine_choice.hpp>

namespace wavescale {
namespace {

// SMPI delivers some 30 thousand messages a second at best. Each can also cost a pass over all that are in
// flight, which are about as many as the ranks: at 30 ns each if sends are eager, and at up to 2 us if links
// are congested.
constexpr double quick_smpi_messages = 100'000;  // making a link counts as one
constexpr double quick_smpi_passes = 5e6;        // messages times ranks
constexpr double most_eager_passes = 5e9;

std::vector<std::string> routing_names() {
  return {"deterministic", "adaptive"};
}

void check_engine(const EngineRequest& request, Engine engine) {
  if (engine == Engine::smpi && !request.network.contention) {
    throw InputError("contention: SMPI always models it; use the engine loggp to turn it off");
  }
  if (engine == Engine::smpi && request.network.routing == Routing::adaptive) {
    throw InputError("routing: SMPI's routes are fixed; use the engine loggp for adaptive ones");
  }
  if (engine != Engine::smpi && request.eager_sends == false) {
    throw InputError("eager_sends: this is for the engine smpi; elsewhere set platform.mpi.eager_limit");
  }
}

}  // namespace

std::string_view name_of(Engine engine) {
  constexpr std::array<std::string_view, 3> names{"smpi", "loggp", "mpi"};
  return names.at(static_cast<std::size_t>(engine));
}

EngineRequest read_engine_request(const Options& options) {
  EngineRequest request;
  const std::vector<std::string> engines{"auto", "smpi", "loggp", "mpi"};
  if (const std::size_t choice = options.choice("engine", engines, "auto"); choice > 0) {
    request.engine = static_cast<Engine>(choice - 1);
  }
  request.network = {options.flag("contention", true),
                     static_cast<Routing>(options.choice("routing", routing_names(), "deterministic"))};
  if (options.has("eager_sends")) {
    request.eager_sends = options.flag("eager_sends", true);
  }
  if (request.network.routing == Routing::adaptive && !request.network.contention) {
    options.refuse("routing", "without contention there is nothing to adapt to");
  }
  return request;
}

EngineChoice choose_engine(const EngineRequest& request, int ranks, double messages, double links,
                           std::optional<Engine> launched_under) {
  if (request.engine == Engine::mpi && !launched_under) {
    throw InputError("engine: real MPI is started with `mpirun -n {} wavescale-mpi CONFIG --out DIR`", ranks);
  }
  const bool smpi_can = request.network.contention && request.network.routing == Routing::deterministic;
  const bool smpi_is_quick = messages + links <= quick_smpi_messages && messages * ranks <= quick_smpi_passes;
  const Engine automatic =
      smpi_can && (smpi_is_quick || request.eager_sends == false) ? Engine::smpi : Engine::loggp;
  const Engine engine = launched_under.value_or(request.engine.value_or(automatic));
  check_engine(request, engine);
  return {engine, request.network,
          request.eager_sends.value_or(engine != Engine::smpi || messages * ranks <= most_eager_passes)};
}

Json network_json(const EngineChoice& choice) {
  return {{"contention", choice.network.contention},
          {"routing", routing_names().at(static_cast<std::size_t>(choice.network.routing))},
          {"eager_sends", choice.eager_sends}};
}

}  // namespace wavescale
