#include <algorithm>
#include <cctype>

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

std::string capitalised(std::string text) {
  if (!text.empty()) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  }
  return text;
}

std::string_view last_letters(std::string_view text, std::size_t letters) {
  std::size_t begin = text.size();
  for (; begin > 0 && letters > 0; --begin) {
    letters -= begins_letter(text[begin - 1]) ? 1 : 0;
  }
  return text.substr(begin);
}

std::string shortened(std::string_view text, std::size_t letters) {
  const std::size_t all = count_letters(text);
  if (all <= letters) {
    return std::string(text);
  }
  // Long names often differ only at their ends.
  const std::size_t tail = (letters - 1) / 3;
  const std::string_view head =
      text.substr(0, text.size() - last_letters(text, all - (letters - 1 - tail)).size());
  return std::string(head).append("…").append(last_letters(text, tail));
}

}  // namespace wavescale::report
