#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <unordered_map>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/trace/rank_writer.hpp>
#include <wavescale/trace/text/line.hpp>
#include <wavescale/trace/text/requests.hpp>
#include <wavescale/trace/text/text.hpp>

namespace wavescale::trace {
namespace text {
namespace {

class RankParser {
 public:
  RankParser(std::istream& in, int rank, int ranks)
      : in_(in),
        setting_{rank, ranks},
        compute_prefix_(fmt::format("{} compute ", rank)),
        writer_({Origin::text, ranks}, rank) {}

  std::uint64_t line_number() const { return line_number_; }

  Trace parse() {
    for (std::string text; std::getline(in_, text);) {
      if (++line_number_ == 1) {
        writer_.set_crlf(crlf_ = text.ends_with('\r'));
      }
      if (in_.eof() || (crlf_ && !text.ends_with('\r'))) {
        Known odd{parse_line(text, in_.eof() ? "" : "%l", setting_)};
        take(odd);
      } else if (text.resize(text.size() - (crlf_ ? 1 : 0)); !take_compute(text)) {
        take(look_up(text));
      }
    }
    if (in_.bad()) {
      throw InputError("it cannot be read");
    }
    flush_amounts();
    return std::move(writer_).finish();
  }

 private:
  /// Most lines have come before, so they are parsed once and looked up after that.
  struct Known {
    Line line;
    /// By whether it is brief, and whether it has unnamed requests or, for a test, failed.
    std::array<std::optional<std::uint32_t>, 4> sites;
    /// What followed it last time.
    std::pair<const std::string, Known>* successor = nullptr;
  };

  static constexpr std::size_t most_known_bytes = 4 << 20;

  Known& look_up(const std::string& text) {
    if (last_ != nullptr && last_->successor != nullptr && last_->successor->first == text && !stale_) {
      return *(last_ = &last_->successor->second);
    }
    if (std::exchange(stale_, false) || known_bytes_ > most_known_bytes) {
      known_.clear();
      known_bytes_ = 0;
      last_ = nullptr;
    }
    auto entry = known_.find(text);
    if (entry == known_.end()) {
      entry = known_.emplace(text, Known{parse_line(text, "\n", setting_)}).first;
      known_bytes_ += sizeof(Known) + 6 * text.size();
    }
    if (last_ != nullptr) {
      last_->successor = &*entry;
    }
    return *(last_ = &entry->second);
  }

  void flush_amounts() {
    if (!amounts_.empty()) {
      Known nothing{{.event = {.call = Call::remark}}};
      take(nothing);
    }
  }

  bool take_compute(std::string_view text) {
    const auto amount =
        text.starts_with(compute_prefix_) ? parse_amount(text.substr(compute_prefix_.size())) : std::nullopt;
    if (amount) {
      amounts_.push_back(*amount);
    }
    if (amounts_.size() == most_amounts) {
      flush_amounts();
    }
    return amount.has_value();
  }

  bool test_succeeds() {
    if (!successful_tests_) {
      successful_tests_ = find_successful_tests(in_);
    }
    return std::ranges::binary_search(*successful_tests_, line_number_);
  }

  /// A test that fails keeps the message that it names as its own. Returns whether that spells the same.
  bool name_message(Line& line) const {
    const Envelope& named = line.named;
    if (!line.brief || std::max(named.source, named.destination) >= setting_.ranks) {
      return false;
    }
    const bool receiving = named.destination == setting_.rank;
    Side& side = receiving ? line.event.recv : line.event.send;
    side.peer = receiving ? named.source : named.destination;
    side.tag = named.tag;
    return envelope_of(line.event, setting_.rank) == named;
  }

  /// Fills in what a wait completes. Returns whether that spells its arguments.
  bool complete(Line& line, bool failed) {
    Event& event = line.event;
    event.completed.clear();
    event.unnamed = 0;
    event.send.peer = event.recv.peer = no_peer;
    event.send.tag = event.recv.tag = 0;
    if (failed) {
      return name_message(line);
    }
    if (event.call == Call::wait || event.call == Call::test) {
      return requests_.complete(line.named, event) == line.named;
    }
    requests_.complete_any(event.call == Call::waitany ? 1 : line.requests, event);
    return event.completed.size() == line.requests;
  }

  void take(Known& known) {
    Line& line = known.line;
    const Call call = line.event.call;
    const bool failed = call == Call::test && !test_succeeds();
    const bool brief = completes(call) && complete(line, failed) && line.brief;
    if (line.event.mode != Mode::blocking) {
      requests_.start(envelope_of(line.event, setting_.rank));
    } else if (call == Call::init) {
      stale_ =
          std::exchange(setting_.default_type_bytes, line.default_type_bytes) != line.default_type_bytes ||
          stale_;
    } else if (call == Call::unrecorded) {
      writer_.count_unrecorded(line.unknown);
    }
    std::optional<std::uint32_t>& site =
        known.sites[(brief ? 2 : 0) + (failed || line.event.unnamed > 0 ? 1 : 0)];
    if (!site) {
      site = writer_.site_of(line.event, brief ? &*line.brief : &line.wording);
    }
    writer_.add(*site, line.event, amounts_);
    amounts_.clear();
  }

  std::istream& in_;
  LineSetting setting_;
  std::string compute_prefix_;
  RankWriter writer_;
  OpenRequests requests_;
  std::optional<std::vector<std::uint64_t>> successful_tests_;
  std::uint64_t line_number_ = 0;
  bool crlf_ = false;
  std::vector<Amount> amounts_;

  std::unordered_map<std::string, Known> known_;
  std::size_t known_bytes_ = 0;
  Known* last_ = nullptr;
  /// The known lines were parsed with another default datatype.
  bool stale_ = false;
};

/// The rank that begins a line with an action.
std::optional<int> rank_of_line(std::string_view line) {
  const std::vector<std::string_view> words = split_words(line.substr(0, 100));
  const auto rank =
      words.size() > 1 && find_action(words[1]) != nullptr ? parse_number<int>(words[0]) : std::nullopt;
  return rank >= 0 && rank < most_ranks ? rank : std::nullopt;
}

/// SimGrid's form with the lines of all ranks in one file.
Trace read_mixed_lines(std::string_view text, const std::filesystem::path& file) {
  std::map<int, std::string> by_rank;
  int rank = 0;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(end)) {
    end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::vector<std::string_view> words = split_words(text.substr(0, std::min<std::size_t>(end, 20)));
    const int named = words.empty() ? -1 : parse_number<int>(words[0]).value_or(-1);
    rank = named >= 0 ? named : rank;
    by_rank[rank] += text.substr(0, end);
  }
  if (by_rank.size() == 1) {
    throw InputError("{} has only the lines of rank {}; if each rank has a file, give their index",
                     file.string(), rank);
  }
  Merger merger;
  for (int expected = 0; auto& [number, lines] : by_rank) {
    if (number != expected++) {
      throw InputError(
          "{} has lines of rank {} and none of rank {}; if each rank has a file, give their index",
          file.string(), number, expected - 1);
    }
    std::istringstream in(std::move(lines));
    const std::string name = fmt::format("{}, rank {}'s", file.string(), number);
    merger.add(read_rank_text(in, name, number, static_cast<int>(by_rank.size())));
  }
  return std::move(merger).finish();
}

bool has_other_ranks(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  for (std::string line; std::getline(in, line);) {
    if (rank_of_line(line) > 0) {
      return true;
    }
  }
  return false;
}

/// SimGrid lists paths from where it ran, with the files in a folder beside the index.
std::filesystem::path find_rank_file(const std::filesystem::path& index,
                                     const std::filesystem::path& listed) {
  const std::filesystem::path folder = index.parent_path();
  for (const std::filesystem::path& candidate :
       {folder / listed, folder / listed.parent_path().filename() / listed.filename(), listed}) {
    if (std::error_code ignored; std::filesystem::is_regular_file(candidate, ignored)) {
      return candidate;
    }
  }
  throw InputError(R"({} is read as the index of a SimGrid trace, and "{}" in it is not a file)",
                   index.string(), listed.string().substr(0, 200));
}

}  // namespace
}  // namespace text

Trace read_rank_text(std::istream& in, std::string_view name, int rank, int ranks) {
  text::RankParser parser(in, rank, ranks);
  try {
    return parser.parse();
  } catch (const InputError& error) {
    throw InputError("{} line {}: {}", name, parser.line_number(), error.what());
  }
}

Trace read_text_trace(const std::filesystem::path& index) {
  std::vector<std::filesystem::path> files;
  if (const std::string start = read_start(index, 64); start.find('\0') != std::string::npos) {
    throw InputError("{} is binary or UTF-16, so it is neither a .wst nor the index of a SimGrid trace",
                     index.string());
  }
  const std::string listing = read_text(index);
  for (const std::string_view line : split_lines(listing)) {
    if (files.empty() && text::rank_of_line(line) &&
        !is_regular_file(index.parent_path() / trim(line).substr(0, 100))) {
      return text::read_mixed_lines(listing, index);
    }
    if (!trim(line).empty() && !trim(line).starts_with('#')) {
      files.push_back(text::find_rank_file(index, trim(line)));
    }
  }
  if (files.empty() || files.size() > most_ranks) {
    throw InputError("{} lists {} files; a trace has 1 to {}", index.string(), files.size(), most_ranks);
  }
  if (std::ranges::count(files, files.front()) == std::ssize(files) && text::has_other_ranks(files.front())) {
    return text::read_mixed_lines(read_text(files.front()), files.front());
  }
  Merger merger;
  for (int rank = 0; const std::filesystem::path& file : files) {
    std::ifstream in(file, std::ios::binary);
    if (!in) {
      throw InputError("cannot open {}", file.string());
    }
    merger.add(read_rank_text(in, file.string(), rank++, static_cast<int>(files.size())));
  }
  return std::move(merger).finish();
}

}  // namespace wavescale::trace
