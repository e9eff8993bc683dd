#include <algorithm>
#include <istream>
#include <map>

#include <wavescale/base/text.hpp>
#include <wavescale/trace/text/requests.hpp>

namespace wavescale::trace::text {
namespace {

/// SMPI gives a collective's request a negative tag of its own. A send to MPI_PROC_NULL has no envelope
/// either.
bool fits_loosely(const Envelope& open, const Envelope& named) {
  if (named.tag < any_tag || named.destination < 0) {
    return open == Envelope();
  }
  return open.destination == named.destination &&
         (open.source == any_source || open.source == named.source) &&
         (open.tag == any_tag || open.tag == named.tag);
}

struct Polling {
  /// Requests that were started, less those that were waited for.
  std::int64_t unwaited = 0;
  /// The line of the latest test since then, or 0.
  std::uint64_t test = 0;
  std::vector<std::uint64_t> last_tests;

  void end_request(std::uint64_t last_waitall) {
    if (test > last_waitall) {
      last_tests.push_back(test);
    }
    test = 0;
  }
};

std::optional<Envelope> envelope_in(const Action& action, const std::vector<std::string_view>& words) {
  if (words.size() < 5) {
    return std::nullopt;
  }
  if (action.arguments == "w") {
    return parse_envelope(words[2], words[3], words[4]);
  }
  if (action.mode == Mode::blocking || is_collective(action.call)) {
    return std::nullopt;
  }
  return sends(action.call) ? parse_envelope(words[0], words[2], words[3])
                            : parse_envelope(words[2], words[0], words[3]);
}

}  // namespace

std::optional<Envelope> OpenRequests::complete(const Envelope& named, Event& event) {
  auto found = std::ranges::find(open_, named, &Open::envelope);
  if (found == open_.end()) {
    found = std::ranges::find_if(open_, [&](const Open& open) { return fits_loosely(open.envelope, named); });
  }
  if (found == open_.end()) {
    return std::nullopt;
  }
  const Open completed = *found;
  open_.erase(found);
  event.completed.push_back(completed.id);
  complete_any(0, event);
  return completed.envelope;
}

void OpenRequests::complete_any(std::uint64_t count, Event& event) {
  if (count < open_.size() - unnamed_) {
    unnamed_ += count;
    event.unnamed = static_cast<int>(count);
    return;
  }
  std::ranges::transform(open_, std::back_inserter(event.completed), &Open::id);
  open_.clear();
  unnamed_ = 0;
}

std::optional<Envelope> parse_envelope(std::string_view source, std::string_view destination,
                                       std::string_view tag) {
  const auto from = parse_number<int>(source);
  const auto to = parse_number<int>(destination);
  const auto number = parse_number<int>(tag);
  return from && to && number
             ? std::optional(Envelope{peer_from_text(*from), peer_from_text(*to), tag_from_text(*number)})
             : std::nullopt;
}

std::vector<std::uint64_t> find_successful_tests(std::istream& in) {
  in.clear();
  const auto resume_at = in.tellg();
  in.seekg(0);
  std::map<Envelope, Polling> pollings;
  std::uint64_t last_waitall = 0;
  std::vector<std::string_view> words;
  std::string line;
  for (std::uint64_t number = 1; std::getline(in, line); ++number) {
    split_line(line, words);
    const Action* const action = words.size() < 2 ? nullptr : find_action(words[1]);
    last_waitall = action != nullptr && action->call == Call::waitall ? number : last_waitall;
    const auto envelope = action == nullptr ? std::nullopt : envelope_in(*action, words);
    if (!envelope) {
      continue;
    }
    Polling& polling = pollings[*envelope];
    if (action->call == Call::test) {
      polling.test = number;
    } else if (action->call == Call::wait) {
      polling.test = 0;
      --polling.unwaited;
    } else {
      polling.end_request(last_waitall);
      ++polling.unwaited;
    }
  }
  in.clear();
  in.seekg(resume_at);

  std::vector<std::uint64_t> lines;
  for (auto& [envelope, polling] : pollings) {
    polling.end_request(last_waitall);
    if (polling.unwaited > 0 || envelope.tag < any_tag) {
      lines.insert(lines.end(), polling.last_tests.begin(), polling.last_tests.end());
    }
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace wavescale::trace::text
