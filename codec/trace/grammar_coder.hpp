#pragma once

#include <wavescale/trace/channel.hpp>
#include <wavescale/trace/grammar.hpp>

namespace wavescale::trace {

/// As a walk from the root that spells out each rule where it is first used. A reading channel ignores
/// `given`.
Grammar code_grammar(Channel& channel, const Grammar& given);

}  // namespace wavescale::trace
