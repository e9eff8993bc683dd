#include <algorithm>
#include <array>

#include <wavescale/base/text.hpp>
#include <wavescale/trace/text/actions.hpp>

namespace wavescale::trace::text {
namespace {

// SMPI writes a wildcard's source as MPI_UNDEFINED.
constexpr int smpi_undefined = -333;
constexpr int smpi_any_tag = -444;
constexpr int smpi_any_source = -555;
constexpr int smpi_proc_null = -666;

/// SimGrid prints six significant digits.
constexpr std::uint64_t least_six_digits = 100'000;

std::vector<Action> make_actions() {
  using enum Call;
  using enum Mode;
  std::vector<Action> all{{"init", init, blocking, "|*"},
                          {"finalize", finalize, blocking, ""},
                          {"compute", remark, blocking, "f"},
                          {"sleep", remark, blocking, "z"},
                          {"location", remark, blocking, "*"},
                          {"comm_size", remark, blocking, "|*"},
                          {"comm_split", remark, blocking, "|*"},
                          {"comm_dup", remark, blocking, "|*"},
                          {"send", send, blocking, "ptc|y"},
                          {"isend", send, nonblocking, "ptc|y"},
                          {"Ssend", ssend, blocking, "ptc|y"},
                          {"ISsend", ssend, nonblocking, "ptc|y"},
                          {"bsend", bsend, blocking, "ptc|y"},
                          {"ibsend", bsend, nonblocking, "ptc|y"},
                          {"recv", recv, blocking, "PTC|Y"},
                          {"irecv", recv, nonblocking, "PTC|Y"},
                          {"sendRecv", sendrecv, blocking, "cpCP|yY"},
                          {"wait", wait, blocking, "w"},
                          {"test", test, blocking, "w"},
                          {"waitall", waitall, blocking, "|n"},
                          {"waitAny", waitany, blocking, "|*"},
                          {"barrier", barrier, blocking, ""},
                          {"bcast", bcast, blocking, "c|oy"},
                          {"reduce", reduce, blocking, "cf|oy"},
                          {"allreduce", allreduce, blocking, "cf|y"},
                          {"scan", scan, blocking, "cf|y"},
                          {"exscan", exscan, blocking, "cf|y"},
                          {"gather", gather, blocking, "cC|oyY"},
                          // What a member receives is the block, which an event has on its sending side.
                          {"scatter", scatter, blocking, "Cc|oYy"},
                          {"allgather", allgather, blocking, "cC|yY"},
                          {"alltoall", alltoall, blocking, "cC|yY"},
                          {"gatherv", gatherv, blocking, "cV|oyY"},
                          {"scatterv", scatterv, blocking, "vC|oyY"},
                          {"allgatherv", allgatherv, blocking, "cV|yY*"},
                          {"alltoallv", alltoallv, blocking, "svSV|yY"},
                          {"reducescatter", reduce_scatter, blocking, "Vf|Y"}};
  for (const Action& action : std::vector(all)) {
    if (is_collective(action.call)) {
      all.push_back({fmt::format("i{}", action.name), action.call, nonblocking, action.arguments});
    }
  }
  return all;
}

const std::vector<Action>& actions() {
  static const std::vector<Action> all = make_actions();
  return all;
}

}  // namespace

const Action* find_action(std::string_view name) {
  const auto exact = std::ranges::find(actions(), name, &Action::name);
  if (exact != actions().end()) {
    return &*exact;
  }
  const auto other_case = std::ranges::find(actions(), lower_case(name),
                                            [](const Action& action) { return lower_case(action.name); });
  return other_case == actions().end() ? nullptr : &*other_case;
}

std::string_view action_name(Call call, Mode mode) {
  const auto action = std::ranges::find_if(
      actions(), [&](const Action& one) { return one.call == call && one.mode == mode; });
  return action == actions().end() ? std::string_view() : action->name;
}

std::optional<std::int64_t> type_bytes(std::int64_t code) {
  // By the codes in SimGrid 3.32's smpi_datatype.cpp, from -1, on a 64-bit Linux.
  constexpr auto sizes =
      std::to_array<std::uint8_t>({0,  8, 4,  1,  2, 8, 4,  1,  8,  1,  1, 2,  4,  8,  8, 16, 4,  1,  1, 2, 4,
                                   8,  1, 2,  4,  8, 8, 16, 32, 8,  8,  8, 16, 16, 8,  8, 8,  16, 16, 4, 4, 8,
                                   16, 8, 16, 16, 4, 2, 4,  8,  16, 32, 1, 8,  16, 32, 0, 0,  1,  8,  8});
  static_assert(sizes.size() == 61);
  return code >= -1 && code < std::ssize(sizes) - 1 ? std::optional(sizes[static_cast<std::size_t>(code + 1)])
                                                    : std::nullopt;
}

int peer_from_text(int peer) {
  if (peer == smpi_undefined || peer == smpi_any_source) {
    return any_source;
  }
  // A -2 in the text is no rank at all.
  return peer == smpi_proc_null || peer == no_peer ? smpi_proc_null + no_peer - peer : peer;
}

int peer_to_text(int peer) {
  if (peer == any_source) {
    return smpi_undefined;
  }
  return peer == no_peer ? smpi_proc_null : peer;
}

int tag_from_text(int tag) {
  return tag == smpi_any_tag ? any_tag : tag;
}

int tag_to_text(int tag) {
  return tag == any_tag ? smpi_any_tag : tag;
}

Envelope envelope_of(const Event& event, int rank) {
  if (event.recv.peer != no_peer) {
    return {event.recv.peer, rank, event.recv.tag};
  }
  return event.send.peer == no_peer ? Envelope() : Envelope{rank, event.send.peer, event.send.tag};
}

std::optional<Amount> parse_amount(std::string_view word) {
  constexpr std::size_t most_digits = 18;
  if (const auto whole = parse_number<std::uint64_t>(word)) {
    return word.size() <= most_digits && (word[0] != '0' || word.size() == 1) ? std::optional(Amount{*whole})
                                                                              : std::nullopt;
  }
  const std::size_t power_at = std::min(word.find("e+"), word.size());
  std::string digits(word.substr(0, power_at));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const auto value = parse_number<std::uint64_t>(digits);
  const auto power = power_at == word.size() ? 0 : parse_number<std::uint8_t>(word.substr(power_at + 2));
  if (!value || !power || *value == 0 || digits.size() > most_digits) {
    return std::nullopt;
  }
  Amount amount{*value, *power - static_cast<int>(digits.size() - point)};
  for (; amount.digits < least_six_digits; --amount.exponent) {
    amount.digits *= 10;
  }
  std::string spelt;
  append_amount(spelt, amount);
  return spelt == word && std::abs(amount.exponent) <= largest_exponent ? std::optional(amount)
                                                                        : std::nullopt;
}

void append_amount(std::string& text, Amount amount) {
  std::string digits = std::to_string(amount.digits);
  if (amount.exponent == 0) {
    text += digits;
    return;
  }
  const int power = amount.exponent + static_cast<int>(digits.size()) - 1;
  const bool scientific = amount.exponent > 0;
  digits.insert(0, static_cast<std::size_t>(std::max(-power, 0)), '0');
  digits.insert(scientific ? 1 : static_cast<std::size_t>(std::max(power, 0)) + 1, 1, '.');
  digits.erase(digits.find_last_not_of('0') + 1);
  text.append(digits, 0, digits.size() - (digits.ends_with('.') ? 1 : 0));
  if (scientific) {
    text += fmt::format("e+{:02}", power);
  }
}

void split_line(std::string_view line, std::vector<std::string_view>& words) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  words.clear();
  for (const auto* end = line.begin(); end != line.end();) {
    const auto* begin = std::find_if_not(end, line.end(), is_blank);
    end = std::find_if(begin, line.end(), is_blank);
    if (begin != end) {
      words.emplace_back(begin, end);
    }
  }
}

}  // namespace wavescale::trace::text
