// Sets the probe's variables, preloads the probe for the program's MPI, and becomes the program.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <system_error>

#include <elf.h>
#include <unistd.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/probe/options.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

struct MpiFamily {
  std::string_view name;
  /// How the names of its C library begin. Intel MPI, MVAPICH and Cray's share MPICH's interface.
  std::array<std::string_view, 2> libraries;
  /// What its launcher sets.
  const char* variable;
};

constexpr std::array families{MpiFamily{"openmpi", {"libmpi.so.40", "libmpi.so.80"}, "OMPI_COMM_WORLD_RANK"},
                              MpiFamily{"mpich", {"libmpich", "libmpi.so.12"}, "PMI_RANK"}};

struct RecordArguments {
  std::vector<std::optional<std::string>> texts{probe::probe_options().size()};
  std::array<bool, 32> switches{};
  std::optional<std::string> mpi;
  std::vector<std::string> command;
};

fs::path find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  const bool searched = name.find('/') == std::string::npos;
  for (const std::string_view folder : split(searched && path ? path : "", ':')) {
    const fs::path file = (folder.empty() ? fs::path(".") : fs::path(folder)) / name;
    if (access(file.c_str(), X_OK) == 0 && !fs::is_directory(file)) {
      return file;
    }
  }
  // mpirun looks in the working folder too.
  if (access(name.c_str(), X_OK) == 0 && !fs::is_directory(name)) {
    return fs::absolute(name);
  }
  throw InputError("cannot run {}: there is no such program", name);
}

template <typename Record>
std::vector<Record> read_records(const File& file, std::uint64_t offset, std::uint64_t bytes) {
  std::vector<Record> records(std::min(bytes, file.size()) / sizeof(Record));
  file.read_at(offset, std::as_writable_bytes(std::span(records)));
  return records;
}

/// Those that the program names itself, each after a tab. For a script or an unreadable file, none.
std::string direct_libraries_of(const fs::path& program) try {
  const File file = File::for_reading(program);
  const auto header = read_records<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).at(0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return {};
  }
  const auto sections = read_records<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  std::string libraries;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_DYNAMIC) {
      const Elf64_Shdr& names = sections.at(section.sh_link);
      for (const Elf64_Dyn& entry : read_records<Elf64_Dyn>(file, section.sh_offset, section.sh_size)) {
        if (entry.d_tag == DT_NEEDED) {
          const auto name = read_records<char>(file, names.sh_offset + entry.d_un.d_val, 32);
          libraries.append(1, '\t').append(name.begin(), std::ranges::find(name, '\0'));
        }
      }
    }
  }
  return libraries;
} catch (const std::exception&) {
  return {};
}

/// Also those that they need in turn. It loads them all, which for a large program takes a while.
std::string all_libraries_of(const fs::path& program) {
  setenv("WAVESCALE_PROGRAM", program.c_str(), 1);  // so that the shell does not read the name
  const std::unique_ptr<FILE, int (*)(FILE*)> ldd(popen(R"(ldd -- "$WAVESCALE_PROGRAM" 2>/dev/null)", "r"),
                                                  pclose);
  unsetenv("WAVESCALE_PROGRAM");
  std::string text(std::size_t{1} << 18U, '\0');
  text.resize(ldd ? std::fread(text.data(), 1, text.size(), ldd.get()) : 0);
  return text;
}

std::string choose_mpi(const fs::path& program, const std::optional<std::string>& asked) {
  const std::vector<std::string> names{"openmpi", "mpich"};
  if (asked && std::ranges::count(names, *asked) == 0) {
    throw InputError("--mpi: \"{}\" is unknown; {}", *asked, suggest(*asked, names));
  }
  std::string libraries = direct_libraries_of(program);
  const auto links = [&](std::string_view library) {
    return libraries.find(fmt::format("\t{}", library)) != std::string::npos;
  };
  if (std::ranges::none_of(
          families, [&](const auto& family) { return std::ranges::any_of(family.libraries, links); })) {
    libraries = all_libraries_of(program);
  }
  for (const MpiFamily& family : families) {
    if (std::ranges::any_of(family.libraries, links)) {
      if (asked && *asked != family.name) {
        throw InputError("--mpi: {} uses {}, not {}", program.string(), family.name, *asked);
      }
      return std::string(family.name);
    }
  }
  if (links("libsimgrid")) {
    throw InputError("{} is for smpirun, which preloads nothing; link wavescale-probe-smpi into it",
                     program.string());
  }
  if (asked) {
    return *asked;
  }
  // A script, or a program that loads MPI later.
  for (const MpiFamily& family : families) {
    if (std::getenv(family.variable) != nullptr) {
      return std::string(family.name);
    }
  }
  throw InputError(
      "{} links no MPI, and no mpirun started it. Put mpirun first, as in `mpirun -n 4 wavescale record "
      "--out "
      "DIR -- PROGRAM`, or give --mpi openmpi or --mpi mpich",
      program.string());
}

/// Beside this program in a build, or under its prefix once installed.
fs::path find_probe(const std::string& mpi) {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  const std::string name = fmt::format("libwavescale-probe-{}.so", mpi);
  for (const fs::path& probe : {here / "probe" / name, here.parent_path() / "lib/wavescale" / name}) {
    if (fs::exists(probe)) {
      if (probe.string().find_first_of(" :") != std::string::npos) {
        throw Error("cannot preload {}: LD_PRELOAD cannot hold a space or a colon", probe.string());
      }
      return probe;
    }
  }
  throw Error("{} is missing: build wavescale again, with the headers of {} and of libdw installed", name,
              mpi);
}

Exit record(RecordArguments& arguments) {
  const auto options = probe::probe_options();
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (const auto& text = arguments.texts[index]; text || arguments.switches.at(index)) {
      if (text && trim(*text).empty()) {
        throw InputError("{} is empty", options[index].flag());
      }
      setenv(options[index].variable().c_str(), text ? text->c_str() : "1", 1);
    }
  }
  const fs::path out = probe::parse_options(probe::options_in_environment(), &probe::OptionInfo::flag).out;
  setenv("WAVESCALE_OUT", fs::absolute(out).c_str(), 1);  // a script may change its folder

  const fs::path program = find_program(arguments.command.front());
  const fs::path probe = find_probe(choose_mpi(program, arguments.mpi));
  const char* preloaded = std::getenv("LD_PRELOAD");
  setenv("LD_PRELOAD",
         fmt::format("{}{}{}", preloaded ? preloaded : "", preloaded ? ":" : "", probe.string()).c_str(), 1);

  std::vector<char*> words(arguments.command.size() + 1);
  std::ranges::transform(arguments.command, words.begin(), [](std::string& word) { return word.data(); });
  execvp(program.c_str(), words.data());
  throw InputError("cannot run {}: {}", program.string(), std::generic_category().message(errno));
}

}  // namespace

Command record_command() {
  const auto arguments = std::make_shared<RecordArguments>();
  Command command{.name = "record",
                  .summary = "Record the load of every rank of an MPI program",
                  .example = "mpirun -n 64 wavescale record --out run1 -- ./app input.txt",
                  .options = {{"PROGRAM", &arguments->command, "The program and its arguments, after --"}},
                  .run = [arguments] { return record(*arguments); }};
  const auto options = probe::probe_options();
  for (std::size_t index = 0; index < options.size(); ++index) {
    Option& option = command.options.emplace_back(
        Option{options[index].flag(), &arguments->texts[index], std::string(options[index].help)});
    if (options[index].is_switch) {
      option.target = &arguments->switches.at(index);
    }
  }
  command.options.push_back(
      {"--mpi", &arguments->mpi, "openmpi or mpich, for a script that a launcher other than theirs starts"});
  return command;
}

}  // namespace wavescale::cli
