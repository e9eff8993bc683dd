#include <algorithm>

#include <wavescale/base/error.hpp>
#include <wavescale/trace/grammar.hpp>

namespace wavescale::trace {

std::uint32_t Grammar::add_rule(std::span<const Symbol> body) {
  std::uint64_t total = 0;
  for (const Symbol& symbol : body) {
    if (symbol.repeats == 0 || symbol.repeats > (most_events - total) / length(symbol)) {
      throw InputError("the data is corrupt: a rule repeats a symbol {} times", symbol.repeats);
    }
    total += symbol.repeats * length(symbol);
    terminals_ = symbol.is_rule ? terminals_ : std::max(terminals_, symbol.index + 1);
  }
  if (total == 0) {
    throw InputError("the data is corrupt: a rule is empty");
  }
  symbols_.insert(symbols_.end(), body.begin(), body.end());
  starts_.push_back(static_cast<std::uint32_t>(symbols_.size()));
  lengths_.push_back(total);
  return root();
}

std::vector<std::uint64_t> Grammar::tally(std::uint64_t length) const {
  std::vector<std::uint64_t> of_terminal(terminals_);
  std::vector<std::uint64_t> of_rule(rules());
  const auto count_of = [&](const Symbol& symbol) -> std::uint64_t& {
    return (symbol.is_rule ? of_rule : of_terminal)[symbol.index];
  };
  // Count whole repeats on the way down to where the prefix ends.
  of_rule[root()] = length / lengths_[root()];
  length %= lengths_[root()];
  for (std::span<const Symbol> rest = body(root()); length > 0;) {
    const Symbol& symbol = rest.front();
    const std::uint64_t whole = std::min(symbol.repeats, length / this->length(symbol));
    count_of(symbol) += whole;
    length -= whole * this->length(symbol);
    rest = whole < symbol.repeats && length > 0 ? body(symbol.index) : rest.subspan(1);
  }
  for (std::uint32_t rule = rules(); rule-- > 0;) {
    for (const Symbol& symbol : body(rule)) {
      count_of(symbol) += of_rule[rule] * symbol.repeats;
    }
  }
  return of_terminal;
}

void Cursor::enter(std::uint32_t rule) {
  const std::span<const Symbol> body = grammar_->body(rule);
  path_.push_back({body.data(), body.data() + body.size(), body.front().repeats});
}

std::uint32_t Cursor::next() {
  if (grammar_->terminals() == 1) {
    return 0;
  }
  while (true) {
    if (path_.empty()) {
      enter(grammar_->root());
    }
    Place& place = path_.back();
    const Symbol& symbol = *place.symbol;
    if (--place.repeats_left == 0) {
      if (++place.symbol == place.end) {
        path_.pop_back();
      } else {
        place.repeats_left = place.symbol->repeats;
      }
    }
    if (!symbol.is_rule) {
      return symbol.index;
    }
    enter(symbol.index);
  }
}

}  // namespace wavescale::trace
