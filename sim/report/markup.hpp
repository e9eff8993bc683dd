// Users' text on its way into a page or a figure.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wavescale::report {

/// As the content of an HTML or XML element. What XML cannot hold becomes U+FFFD.
std::string escaped(std::string_view text);

std::size_t count_letters(std::string_view text);

std::string capitalised(std::string text);
std::string_view last_letters(std::string_view text, std::size_t letters);
/// To so many letters, with an ellipsis for those from its middle.
std::string shortened(std::string_view text, std::size_t letters);

}  // namespace wavescale::report
