#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>
#if FMT_VERSION >= 110000  // fmt::format and fmt::join have moved, to a header that is slow to compile
#include <fmt/ranges.h>
#endif

namespace wavescale {

/// The job could not be done, though it was asked for correctly. Commands exit with status 1.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// An argument, a config or a file is at fault. Commands exit with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace wavescale
