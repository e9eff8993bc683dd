// What a trace holds, worked out from its grammars without expanding them.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <wavescale/trace/trace.hpp>

namespace wavescale::trace {

struct Traffic {
  std::uint64_t count = 0;
  /// A double, since a short grammar can stand for more than 2^64.
  double bytes = 0;

  void add(const Traffic& more, std::uint64_t times = 1);
};

struct Summary {
  std::uint64_t events = 0;
  /// The bytes are those of the sending side.
  std::map<std::pair<Call, Mode>, Traffic> calls;
  /// Point-to-point.
  Traffic messages;
  std::uint64_t longest_message = 0;
  /// In elements, of a datatype that has no known size.
  std::uint64_t longest_untyped_message = 0;
  /// Receives that are posted with a wildcard for their source, and for their tag.
  std::uint64_t wildcard_sources = 0;
  std::uint64_t wildcard_tags = 0;
  /// Waits that do not say which request they completed.
  std::uint64_t unnamed_waits = 0;
  /// Sends and collectives whose datatype has no known size.
  std::uint64_t unknown_types = 0;
  /// Over the rules of all distinct grammars.
  std::uint64_t symbols = 0;
};

/// Whether it moves data whose datatype has no known size.
bool lacks_type_size(const Site& site);

Summary summarise(const Trace& trace);

/// A trace of a hundred bytes can stand for more calls than could ever be gone through one by one.
inline constexpr std::uint64_t most_expanded_events = std::uint64_t{1} << 40;

/// Throws InputError for more than that.
void check_expansion(std::uint64_t events);

/// How often a profile makes each collective call on the world.
std::map<Call, std::uint64_t> world_collectives(const Trace& trace, const Profile& profile);

struct Flow {
  int from = 0;
  int to = 0;
  Traffic traffic;
};

/// The point-to-point sends between world ranks, ordered by sender and then by receiver.
std::vector<Flow> communication_matrix(const Trace& trace);

}  // namespace wavescale::trace
