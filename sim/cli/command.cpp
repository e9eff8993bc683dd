#include <cstdio>
#include <type_traits>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/cli/command.hpp>

namespace wavescale::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  const auto add = [&]<typename Target>(Target* target) {
    if constexpr (std::is_same_v<Target, bool>) {
      return app.add_flag(option.name, *target, option.help);
    } else {
      const bool takes_rest =
          std::is_same_v<Target, std::vector<std::string>> && !option.name.starts_with('-');
      return app.add_option(option.name, *target, option.help)->allow_extra_args(takes_rest);
    }
  };
  std::visit(add, option.target)->required(option.required || !option.name.starts_with('-'));
}

void declare(CLI::App& app, const Command& command, const Command*& chosen) {
  for (const Option& option : command.options) {
    declare(app, option);
  }
  for (const Command& subcommand : command.subcommands) {
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand, chosen);
  }
  app.footer(command.example.empty() ? "" : "Example:\n  " + command.example);
  if (command.run) {
    app.callback([&] { chosen = &command; });
  } else {
    app.require_subcommand(1);
  }
}

Exit fail(Exit status, const char* reason) {
  fmt::print(stderr, "wavescale: {}\n", reason);
  return status;
}

}  // namespace

Exit guarded(const std::function<Exit()>& job) {
  try {
    const Exit status = job();
    return std::fflush(stdout) == 0 ? status : fail(Exit::failed, "cannot write to standard output");
  } catch (const InputError& error) {
    return fail(Exit::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Exit::failed, "out of memory");
  } catch (const std::exception& error) {
    return fail(Exit::failed, error.what());
  }
}

int dispatch(const Command& program, int argc, char** argv) {
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " + WAVESCALE_VERSION);
  const Command* chosen = &program;
  declare(app, program, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return static_cast<int>(app.exit(error) == 0 ? Exit::done : Exit::bad_input);
  }
  return static_cast<int>(guarded(chosen->run));
}

}  // namespace wavescale::cli
