// One line of text by itself. It becomes an event and a form: the line with a placeholder wherever the event
// would spell the same. Whatever else the line has stays in the form, which is what makes unpacking exact.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <wavescale/trace/text/actions.hpp>
#include <wavescale/trace/trace.hpp>

namespace wavescale::trace::text {

struct Line {
  /// A wait's `completed` and `unnamed` depend on the lines before it, and are left empty.
  Event event;
  Wording wording;
  /// The action of a line that cannot be interpreted.
  std::string unknown;

  // What a wait or test says, and its wording if the requests that it completes would say the same.
  Envelope named;
  std::uint64_t requests = UINT64_MAX;
  std::optional<Wording> brief;

  /// What an `init` makes it.
  std::int64_t default_type_bytes = 1;
};

struct LineSetting {
  int rank = 0;
  int ranks = 1;
  /// For lines that name no datatype.
  std::int64_t default_type_bytes = 1;
};

/// `end` is how the form ends. Throws InputError for a line of another rank, or what is no line of UTF-8.
Line parse_line(std::string_view text, std::string_view end, const LineSetting& setting);

}  // namespace wavescale::trace::text
