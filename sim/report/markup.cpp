#include <algorithm>

#include <boost/locale/utf.hpp>

#include <wavescale/report/markup.hpp>

namespace wavescale::report {
namespace {

bool begins_letter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const first = next;
    const auto letter = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    if (letter == '<' || letter == '>' || letter == '&') {
      safe.append("&#").append(std::to_string(letter)).append(";");
    } else if (letter < ' ' || letter == 0xFFFE || letter == 0xFFFF || letter > 0x10FFFF) {
      safe += "\uFFFD";
    } else {
      safe.append(first, next);
    }
  }
  return safe;
}

std::size_t count_letters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, begins_letter));
}

std::string shortened(std::string_view text, std::size_t letters) {
  if (count_letters(text) <= letters) {
    return std::string(text);
  }
  std::size_t seen = 0;
  const auto* const cut =
      std::ranges::find_if(text, [&](char byte) { return begins_letter(byte) && ++seen == letters; });
  return std::string(text.begin(), cut) + "…";
}

}  // namespace wavescale::report
