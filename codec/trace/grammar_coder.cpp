#include <vector>

#include <wavescale/trace/grammar_coder.hpp>

namespace wavescale::trace {
namespace {

using tile_codec::context_of;

enum class Token : std::uint8_t { old_rule, old_terminal, end, new_rule, new_terminal };

enum Part : std::uint8_t { token_part, terminal_part, first_part, rule_part };

void check_depth(std::size_t depth) {
  if (depth > deepest_rules) {
    throw InputError("a grammar's rules are nested more than {} deep", deepest_rules);
  }
}

class GrammarCoder {
 public:
  GrammarCoder(Channel& channel, const Grammar& given) : channel_(channel), given_(given) {}

  Grammar code() && {
    path_.push_back({channel_.reads() ? std::span<const Symbol>() : given_.body(given_.root())});
    while (!path_.empty()) {
      const Symbol symbol = path_.back().rest.empty() ? Symbol() : path_.back().rest.front();
      switch (code_token(symbol)) {
        case Token::new_terminal:
          starting_with_.emplace_back();
          add({false, static_cast<std::uint32_t>(starting_with_.size() - 1)}, true);
          break;
        case Token::old_terminal:
          add({false, code_terminal(symbol.index)}, false);
          break;
        case Token::old_rule:
          add({true, code_rule(symbol.index)}, false);
          break;
        case Token::new_rule:
          check_depth(path_.size() + 1);
          path_.push_back(
              {channel_.reads() ? std::span<const Symbol>() : given_.body(symbol.index), symbols_.size()});
          break;
        case Token::end:
          close_rule();
          break;
      }
    }
    return std::move(grammar_);
  }

 private:
  struct Visit {
    std::span<const Symbol> rest;
    std::size_t first_symbol = 0;
  };

  /// The terminals at a rule's two ends.
  struct Ends {
    std::uint32_t first;
    std::uint32_t last;
  };

  Ends ends_of(const Symbol& symbol) const {
    return symbol.is_rule ? ends_[symbol.index] : Ends{symbol.index, symbol.index};
  }

  Token code_token(const Symbol& next) {
    Token token = next.index < starting_with_.size() ? Token::old_terminal : Token::new_terminal;
    if (next.is_rule) {
      token = next.index < grammar_.rules() ? Token::old_rule : Token::new_rule;
    }
    const std::size_t so_far = std::min<std::size_t>(symbols_.size() - path_.back().first_symbol, 3);
    const std::uint32_t where = context_of(so_far, path_.size() == 1, tokens_ & 7U);
    token = static_cast<Token>(channel_.choice(
        5, static_cast<unsigned>(path_.back().rest.empty() ? Token::end : token), Topic::token, token_part,
        {where, context_of(where, tokens_ & 0777U), context_of(history_, tokens_ & 077U)}));
    tokens_ = tokens_ << 3U | static_cast<unsigned>(token);
    return token;
  }

  /// By its distance from the terminal before it, since a program tends to go on as it did the first time.
  std::uint32_t code_terminal(std::uint32_t given, Part part = terminal_part) {
    const std::uint64_t step = channel_.number(zigzag(std::int64_t{given} - last_), Topic::token,
                                               terminal_part, {part, last_, history_});
    const std::uint64_t terminal = last_ + static_cast<std::uint64_t>(unzigzag(step));
    if (terminal >= starting_with_.size()) {
      throw InputError("the data is corrupt: a grammar uses a terminal that it does not have");
    }
    return static_cast<std::uint32_t>(terminal);
  }

  /// By its first terminal, and then which of the rules that begin so it is, the newest first.
  std::uint32_t code_rule(std::uint32_t given) {
    const std::uint32_t first = code_terminal(channel_.reads() ? 0 : ends_[given].first, first_part);
    const std::vector<std::uint32_t>& rules = starting_with_[first];
    const auto age = static_cast<std::uint64_t>(rules.end() - std::ranges::upper_bound(rules, given));
    const auto choices = static_cast<std::uint32_t>(rules.size());
    const std::uint64_t coded =
        choices == 1
            ? 0
            : channel_.number(age, Topic::token, rule_part, {choices, context_of(first, choices), history_});
    if (coded >= choices) {
      throw InputError("the data is corrupt: a grammar uses a rule that it does not have");
    }
    return rules[choices - 1 - coded];
  }

  void add(Symbol symbol, bool is_new) {
    std::span<const Symbol>& rest = path_.back().rest;
    const Ends ends = ends_of(symbol);
    const std::uint32_t identity = context_of(ends.first, ends.last, grammar_.length(symbol));
    symbol.repeats = 1 + channel_.number(rest.empty() ? 0 : rest.front().repeats - 1, Topic::repeats, 0,
                                         {context_of(symbol.is_rule, is_new, last_repeats_ > 1), identity,
                                          context_of(history_, identity)});
    rest = rest.subspan(rest.empty() ? 0 : 1);
    symbols_.push_back(symbol);
    history_ = context_of(std::exchange(last_identity_, identity), identity, symbol.repeats);
    last_ = ends.last;
    last_repeats_ = symbol.repeats;
  }

  void close_rule() {
    const std::size_t first = path_.back().first_symbol;
    const std::uint32_t rule = grammar_.add_rule(std::span(symbols_).subspan(first));
    ends_.push_back({ends_of(symbols_[first]).first, last_});
    starting_with_[ends_.back().first].push_back(rule);
    std::size_t depth = 1;
    for (const Symbol& symbol : std::span(symbols_).subspan(first)) {
      depth = symbol.is_rule ? std::max(depth, depths_[symbol.index] + 1) : depth;
    }
    check_depth(depths_.emplace_back(depth));
    symbols_.resize(first);
    path_.pop_back();
    if (!path_.empty()) {
      add({true, rule}, true);
    }
  }

  Channel& channel_;
  const Grammar& given_;
  Grammar grammar_;
  std::vector<Visit> path_;
  /// Of the rules on the path.
  std::vector<Symbol> symbols_;
  // For each rule.
  std::vector<Ends> ends_;
  std::vector<std::size_t> depths_;
  /// For each terminal.
  std::vector<std::vector<std::uint32_t>> starting_with_;

  // Contexts.
  std::uint32_t tokens_ = 0;
  std::uint32_t last_ = 0;
  std::uint32_t last_identity_ = 0;
  std::uint32_t history_ = 0;
  std::uint64_t last_repeats_ = 0;
};

}  // namespace

Grammar code_grammar(Channel& channel, const Grammar& given) {
  return GrammarCoder(channel, given).code();
}

}  // namespace wavescale::trace
