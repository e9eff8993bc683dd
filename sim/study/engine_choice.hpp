#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <wavescale/engine/loggp/loggp.hpp>
#include <wavescale/options/options.hpp>

namespace wavescale {

enum class Engine : std::uint8_t { smpi, loggp, mpi };

std::string_view name_of(Engine engine);

/// What is empty is left to wavescale.
struct EngineRequest {
  std::optional<Engine> engine;
  NetworkOptions network;
  /// Whether SMPI sends short messages without waiting for their receive.
  std::optional<bool> eager_sends;
};

/// Reads the keys `engine`, `contention`, `routing` and `eager_sends`.
EngineRequest read_engine_request(const Options& options);

struct EngineChoice {
  Engine engine = Engine::loggp;
  NetworkOptions network;
  bool eager_sends = true;
};

/// For a job of this size. `launched_under` is the engine of the launcher that started this program, if one
/// did. Throws InputError for what the engine cannot do.
EngineChoice choose_engine(const EngineRequest& request, int ranks, double messages, double links,
                           std::optional<Engine> launched_under = {});

/// How the network was simulated, as results state it.
Json network_json(const EngineChoice& choice);

}  // namespace wavescale
