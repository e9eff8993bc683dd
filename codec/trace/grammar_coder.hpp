#pragma once

#include <wavescale/trace/channel.hpp>
#include <wavescale/trace/grammar.hpp>

namespace wavescale::trace {

/// A reader holds a place for each level. Calls that need this depth number two thousand million on a rank.
inline constexpr std::size_t deepest_rules = 1 << 16;

/// As a walk from the root that spells out each rule where it is first used. A reading channel ignores
/// `given`.
Grammar code_grammar(Channel& channel, const Grammar& given);

}  // namespace wavescale::trace
