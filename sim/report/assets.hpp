// The files that every page carries, compiled in.
#pragma once

#include <span>
#include <string_view>

namespace wavescale::report {

struct Script {
  std::string_view name;
  std::string_view source;
};

std::string_view chart_library();
std::string_view style_sheet();
/// The modules in web/.
std::span<const Script> scripts();

}  // namespace wavescale::report
