// The text names a request by its message, if at all. This works out which ones each wait completes.
#pragma once

#include <cstdint>
#include <deque>
#include <iosfwd>
#include <optional>
#include <vector>

#include <wavescale/trace/text/actions.hpp>

namespace wavescale::trace::text {

class OpenRequests {
 public:
  void start(const Envelope& envelope) { open_.push_back({started_++, envelope}); }

  /// The oldest that fits, if any does. Returns its own envelope, which may have wildcards.
  std::optional<Envelope> complete(const Envelope& named, Event& event);
  /// That many, without saying which; all, if no more are open.
  void complete_any(std::uint64_t count, Event& event);

 private:
  struct Open {
    RequestId id;
    Envelope envelope;
  };

  std::deque<Open> open_;
  RequestId started_ = 0;
  /// How many of the open ones are complete already.
  std::uint64_t unnamed_ = 0;
};

/// From three words.
std::optional<Envelope> parse_envelope(std::string_view source, std::string_view destination,
                                       std::string_view tag);

/// The text does not say whether a test succeeded. One must have if it is the last of a request that is never
/// waited for. This reads the whole file for those, returns their line numbers in order, and leaves the
/// stream where it was.
std::vector<std::uint64_t> find_successful_tests(std::istream& in);

}  // namespace wavescale::trace::text
