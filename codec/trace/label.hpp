// Where in its program a rank was. The computing before an event is one or more pieces, each in one region
// and one step, and each piece has a label. The last one's also names the event's call site.
#pragma once

#include <cstdint>

namespace wavescale::trace {

/// An index into a trace's names, where 0 is the empty one.
using NameId = std::uint32_t;

inline constexpr unsigned name_bits = 23;
inline constexpr NameId most_names = 1U << name_bits;
/// Before one event.
inline constexpr std::size_t most_pieces = 1U << 24U;
inline constexpr std::uint32_t most_steps = 1U << 26U;

struct Label {
  NameId region = 0;
  NameId call_site = 0;
  /// Another piece follows before the event.
  bool goes_on = false;

  /// As a column holds it.
  std::int64_t code() const {
    return static_cast<std::int64_t>((std::uint64_t{region} << name_bits | call_site) << 1U |
                                     (goes_on ? 1U : 0U));
  }
  static Label of(std::int64_t code) {
    const auto bits = static_cast<std::uint64_t>(code);
    return {static_cast<NameId>(bits >> (name_bits + 1)), static_cast<NameId>(bits >> 1U) % most_names,
            (bits & 1U) != 0};
  }
  bool operator==(const Label&) const = default;
};

struct Piece {
  NameId region = 0;
  std::uint32_t step = 0;
  std::uint64_t ns = 0;
};

}  // namespace wavescale::trace
