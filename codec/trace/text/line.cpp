#include <algorithm>
#include <cmath>

#include <wavescale/base/text.hpp>
#include <wavescale/trace/text/line.hpp>
#include <wavescale/trace/text/requests.hpp>

namespace wavescale::trace::text {
namespace {

/// Whether printing the number would give the word.
bool is_plain(std::string_view word) {
  const std::string_view digits = word.substr(word.starts_with('-') ? 1 : 0);
  return word == "0" || (!digits.empty() && digits[0] != '0' && std::ranges::all_of(digits, [](char letter) {
           return letter >= '0' && letter <= '9';
         }));
}

/// SimGrid reads counts and amounts as floating-point numbers.
std::optional<double> parse_real(std::string_view word, double most) {
  const auto value = parse_number<double>(word);
  return value && std::abs(*value) <= most ? value : std::nullopt;
}

std::optional<std::int64_t> parse_count(std::string_view word) {
  if (const auto count = parse_number<std::int64_t>(word)) {
    return count;
  }
  const auto real = parse_real(word, most_bytes);
  return real ? std::optional(static_cast<std::int64_t>(*real)) : std::nullopt;
}

class LineParser {
 public:
  LineParser(std::string_view text, std::string_view end, const LineSetting& setting)
      : line_(text),
        end_(end),
        rank_(setting.rank),
        ranks_(setting.ranks),
        default_type_bytes_(setting.default_type_bytes) {}

  Line parse() && {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    split_line(line_.substr(line_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0), words_);
    if (words_.empty() || words_[0].starts_with('#')) {
      begin(Call::remark, Mode::blocking);
    } else if (!interpret()) {
      begin(Call::unrecorded, Mode::blocking);
      stand_for_rank();
      parsed_.unknown = words_.size() > 1 ? words_[1].substr(0, 40) : "(no action)";
    }
    wording_.form = finished_form();
    return std::move(parsed_);
  }

 private:
  void begin(Call call, Mode mode) {
    parsed_ = {.event = {.call = call, .mode = mode}};
    event_.send.type_bytes = event_.recv.type_bytes = default_type_bytes_;
    copied_ = line_.begin();
  }

  std::string finished_form() {
    copy_up_to(line_.end());
    return wording_.form + std::string(end_);
  }

  void copy_up_to(const char* end) {
    for (; copied_ != end; ++copied_) {
      wording_.form.append(*copied_ == '%' ? 2 : 1, *copied_);
    }
  }

  void stand_for(std::string_view words, char placeholder) {
    copy_up_to(words.begin());
    wording_.form.push_back('%');
    wording_.form.push_back(placeholder);
    copied_ = words.end();
  }

  /// For plain numbers with one space between them.
  void stand_for_words(std::size_t first, std::size_t count, char placeholder) {
    for (std::size_t at = first; at < first + count; ++at) {
      if (!is_plain(words_[at]) ||
          (at > first && std::string_view(words_[at - 1].end(), words_[at].begin()) != " ")) {
        return;
      }
    }
    stand_for({words_[first].begin(), words_[first + count - 1].end()}, placeholder);
  }

  void stand_for_rank() {
    if (parse_number<int>(words_[0]) != rank_) {
      throw InputError(
          R"(it begins with "{}", and this is the file of rank {}; the index must list one file for each rank, in order)",
          words_[0].substr(0, 40), rank_);
    }
    stand_for_words(0, 1, 'r');
  }

  /// SimGrid leaves out a receive count of 0, and always writes both datatypes.
  bool omits_second_count(const Action& action) const {
    const bool rooted = action.call == Call::gather || action.call == Call::scatter;
    const bool unrooted = action.call == Call::allgather || action.call == Call::alltoall;
    return (rooted && words_.size() == 6) || (unrooted && words_.size() == 5 && words_[2] == "0");
  }

  bool interpret() {
    const Action* const action = words_.size() < 2 ? nullptr : find_action(words_[1]);
    if (action == nullptr) {
      return false;
    }
    begin(action->call, action->mode);
    stand_for_rank();
    if (action->call != Call::remark && words_[1] == action->name) {
      stand_for(words_[1], 'a');
    }
    if (action->call == Call::init && words_.size() > 2) {
      parsed_.default_type_bytes = sizeof(double);
    }
    if (!take_block_of_zeros() && !take_arguments(*action)) {
      return false;
    }
    ignore_unread_type();
    return fault_in(event_, ranks_).empty();
  }

  /// SimGrid 3.32 writes MPI_Reduce_scatter_block's count as so many zeros, before the datatype.
  bool take_block_of_zeros() {
    const std::int64_t count = std::ssize(words_) - 3;
    if (event_.call != Call::reduce_scatter || count < 1 || count == ranks_ || count == ranks_ + 1 ||
        std::count(words_.begin() + 2, words_.end() - 1, "0") != count) {
      return false;
    }
    event_.recv.counts.assign(static_cast<std::size_t>(ranks_), count);
    event_.recv.type_bytes = type_bytes(parse_count(words_.back()).value_or(INT32_MAX)).value_or(-1);
    return true;
  }

  /// Away from the root, the root's datatype may be anything.
  void ignore_unread_type() {
    if (has_root(event_.call) && event_.root != rank_) {
      Side& of_root = event_.call == Call::scatterv ? event_.send : event_.recv;
      of_root.type_bytes = of_root.type_bytes == 0 ? 1 : of_root.type_bytes;
    }
  }

  bool take_arguments(const Action& action) {
    next_ = 2;
    bool optional = false;
    for (std::size_t at = 0; at < action.arguments.size(); ++at) {
      const char letter = action.arguments[at];
      optional = optional || letter == '|';
      if (letter == '|' || (at == 1 && omits_second_count(action))) {
        continue;
      }
      if (next_ == words_.size()) {
        return optional;
      }
      // An allgatherv may go from its counts straight to its displacements.
      const bool displacements = action.call == Call::allgatherv && letter == 'y' && ranks_ > 2 &&
                                 words_.size() - next_ == static_cast<std::size_t>(ranks_);
      if (letter == '*' || displacements) {
        return true;
      }
      if (!take_argument(letter)) {
        return false;
      }
    }
    return next_ == words_.size();
  }

  bool take_argument(char letter) {
    Side& side = letter < 'a' ? event_.recv : event_.send;
    switch (letter) {
      case 'v':
      case 'V':
        return take_counts(side, letter);
      case 'w':
        return take_request();
      case 'n':
        return take_request_count();
      case 'f':
      case 'z':
        return take_work(letter == 'f' ? wording_.flops : wording_.sleep_ns, letter == 'f' ? 1 : 1e9);
      default:
        break;
    }
    const auto number = parse_count(words_[next_]);
    const std::optional<std::int64_t> spelt = number ? take_number(letter, side, *number) : std::nullopt;
    if (spelt && spelt == number && letter != 'y' && letter != 'Y') {
      stand_for_words(next_, 1, letter);
    }
    ++next_;
    return spelt.has_value();
  }

  /// Returns what the event would spell here, or nothing if the number makes no sense.
  std::optional<std::int64_t> take_number(char letter, Side& side, std::int64_t number) {
    const bool receiving = letter < 'a';
    const auto small = static_cast<int>(std::clamp<std::int64_t>(number, INT32_MIN, INT32_MAX));
    switch (receiving ? letter - 'A' + 'a' : letter) {
      case 'p':
        side.peer = peer_from_text(small);
        // SMPI writes MPI_PROC_NULL as it does a wildcard, which a send cannot have.
        side.peer = !receiving && side.peer == any_source ? no_peer : side.peer;
        event_.wildcard_source = event_.wildcard_source || (receiving && side.peer == any_source);
        return peer_to_text(side.peer);
      case 't':
        side.tag = tag_from_text(small);
        event_.wildcard_tag = receiving && side.tag == any_tag;
        return side.tag >= 0 || event_.wildcard_tag ? std::optional(tag_to_text(side.tag)) : std::nullopt;
      case 'c':
        // A receive may leave its size open.
        return side.count = receives(event_.call) && receiving ? std::max<std::int64_t>(number, 0) : number;
      case 'o':
        return event_.root = small;
      case 's':
        return sum_after();
      default:
        side.type_bytes = type_bytes(number).value_or(-1);
        return number;
    }
  }

  std::int64_t sum_after() const {
    std::uint64_t sum = 0;
    for (std::size_t at = next_ + 1;
         at < std::min(next_ + 1 + static_cast<std::size_t>(ranks_), words_.size()); ++at) {
      sum += static_cast<std::uint64_t>(parse_count(words_[at]).value_or(0));
    }
    return static_cast<std::int64_t>(sum);
  }

  bool take_counts(Side& side, char letter) {
    const auto count = static_cast<std::size_t>(ranks_);
    if (words_.size() - next_ < count) {
      return false;
    }
    for (const std::string_view word : std::span(words_).subspan(next_, count)) {
      side.counts.push_back(parse_count(word).value_or(-1));
    }
    stand_for_words(std::exchange(next_, next_ + count), count, letter);
    return true;
  }

  bool take_work(std::uint64_t& work, double scale) {
    const double amount = parse_real(words_[next_++], static_cast<double>(longest_time) / scale).value_or(-1);
    work = static_cast<std::uint64_t>(std::llround(std::max(amount, 0.0) * scale));
    return amount >= 0;
  }

  /// The rest of the line, for which the placeholder may stand.
  void offer_brief(char placeholder) {
    const std::size_t length = wording_.form.size();
    const char* const copied = copied_;
    stand_for_words(2, words_.size() - 2, placeholder);
    parsed_.brief = {finished_form()};
    wording_.form.resize(length);
    copied_ = copied;
    next_ = words_.size();
  }

  bool take_request() {
    const auto named = words_.size() == 5 ? parse_envelope(words_[2], words_[3], words_[4]) : std::nullopt;
    parsed_.named = named.value_or(Envelope());
    // Of the negative numbers, several are read as one.
    if (named && std::min({named->source, named->destination, named->tag}) >= 0) {
      offer_brief('w');
    }
    next_ = words_.size();
    return named.has_value();
  }

  bool take_request_count() {
    const std::int64_t count = words_.size() == 3 ? parse_count(words_[2]).value_or(-1) : -1;
    parsed_.requests = static_cast<std::uint64_t>(count);
    offer_brief('n');
    return count >= 0;
  }

  std::string_view line_;
  std::string_view end_;
  int rank_;
  int ranks_;
  std::int64_t default_type_bytes_;
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
  /// The form has the line up to here.
  const char* copied_ = nullptr;
  Line parsed_;
  Event& event_ = parsed_.event;
  Wording& wording_ = parsed_.wording;
};

}  // namespace

Line parse_line(std::string_view text, std::string_view end, const LineSetting& setting) {
  // Else all the lines of the file would pass for the arguments of its `init`.
  if (trim(text).find('\r') != std::string_view::npos) {
    throw InputError("its lines end in CR alone; save it with LF or CR LF");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError("it is UTF-16; save it as UTF-8");
  }
  return LineParser(text, end, setting).parse();
}

}  // namespace wavescale::trace::text
