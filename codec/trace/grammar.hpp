// A sequence of numbers as a straight-line grammar with repeat counts.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace wavescale::trace {

inline constexpr std::uint64_t most_events = std::uint64_t{1} << 60;

struct Symbol {
  bool is_rule = false;
  /// Of a rule, or of a terminal.
  std::uint32_t index = 0;
  std::uint64_t repeats = 1;

  auto operator<=>(const Symbol&) const = default;
};

/// Terminals are numbered as they first appear, so sequences of the same shape have equal grammars whatever
/// their values. A rule uses only earlier ones. The last is the root, and it repeats without end.
class Grammar {
 public:
  /// Returns its index. Throws InputError if it is empty or too long.
  std::uint32_t add_rule(std::span<const Symbol> body);

  std::uint32_t rules() const { return static_cast<std::uint32_t>(lengths_.size()); }
  std::uint32_t root() const { return rules() - 1; }
  std::uint32_t terminals() const { return terminals_; }
  std::size_t symbols() const { return symbols_.size(); }
  std::span<const Symbol> body(std::uint32_t rule) const {
    return std::span(symbols_).subspan(starts_[rule], starts_[rule + 1] - starts_[rule]);
  }
  /// In terminals, of one repeat.
  std::uint64_t length(const Symbol& symbol) const { return symbol.is_rule ? lengths_[symbol.index] : 1; }

  /// How often each terminal is among the first `length`, in time that follows the grammar.
  std::vector<std::uint64_t> tally(std::uint64_t length) const;

  auto operator<=>(const Grammar&) const = default;

 private:
  std::vector<Symbol> symbols_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::uint64_t> lengths_;
  std::uint32_t terminals_ = 0;
};

/// Expands a grammar one terminal at a time.
class Cursor {
 public:
  explicit Cursor(const Grammar& grammar) : grammar_(&grammar) {}

  std::uint32_t next();

 private:
  struct Place {
    const Symbol* symbol;
    const Symbol* end;
    std::uint64_t repeats_left;
  };

  void enter(std::uint32_t rule);

  const Grammar* grammar_;
  std::vector<Place> path_;
};

/// A grammar, and the value of each of its terminals.
struct Sequence {
  Grammar pattern;
  std::vector<std::int64_t> values;
};

}  // namespace wavescale::trace
