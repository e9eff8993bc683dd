#include <cstdlib>

#include <fmt/core.h>
#include <sys/wait.h>

#include <wavescale/base/files.hpp>
#include <wavescale/support/shell.hpp>

namespace wavescale::test {

Outcome shell(const ScratchDir& folder, const std::string& command) {
  const ScratchDir streams;
  const auto out = streams / "out";
  const auto err = streams / "err";
  const std::string line =
      fmt::format("cd '{}' && export PATH='{}':\"$PATH\" && ({}) </dev/null >'{}' 2>'{}'",
                  folder.path().string(), build_dir().string(), command, out.string(), err.string());
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_text(out), read_text(err)};
}

}  // namespace wavescale::test
