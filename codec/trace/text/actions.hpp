// What SimGrid's lines mean, and how its numbers are spelt. Reading and writing share this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/trace/event.hpp>
#include <wavescale/trace/times.hpp>

namespace wavescale::trace::text {

struct Action {
  std::string name;
  Call call;
  Mode mode;
  /// A letter for each argument; those after a | may be left out. Capitals are of the receiving side.
  ///   p peer, t tag, c count, v a count for each rank, s their sum, y datatype, o root,
  ///   f flops, z seconds, w a request's source, destination and tag, n a number of requests, * anything.
  std::string_view arguments;
};

/// In any letter case.
const Action* find_action(std::string_view name);
std::string_view action_name(Call call, Mode mode);

/// The size of the datatype with this code; 0 for a derived one, whose size the text lacks.
std::optional<std::int64_t> type_bytes(std::int64_t code);

int peer_from_text(int peer);
int peer_to_text(int peer);
int tag_from_text(int tag);
int tag_to_text(int tag);

/// How `wait` and `test` name a request.
struct Envelope {
  int source = no_peer;
  int destination = no_peer;
  int tag = 0;

  auto operator<=>(const Envelope&) const = default;
};

/// Of the message that the event sends or receives; both ranks are `no_peer` if there is none.
Envelope envelope_of(const Event& event, int rank);

/// Only if `append_amount` spells it the same.
std::optional<Amount> parse_amount(std::string_view word);
void append_amount(std::string& text, Amount amount);

/// Between spaces, tabs and line ends.
void split_line(std::string_view line, std::vector<std::string_view>& words);

}  // namespace wavescale::trace::text
