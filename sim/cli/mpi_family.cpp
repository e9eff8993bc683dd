#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <gelf.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/mpi_family.hpp>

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

/// Those that the program names itself, each after a tab. For a script or an unreadable file, none.
std::string direct_libraries_of(const fs::path& program) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(program.c_str(), "rb"), std::fclose);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      file ? elf_begin(fileno(file.get()), ELF_C_READ_MMAP, nullptr) : nullptr, elf_end);
  std::string libraries;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) {
      continue;
    }
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(elf_getdata(section, nullptr), index, &entry) != nullptr; ++index) {
      const char* name =
          entry.d_tag == DT_NEEDED ? elf_strptr(elf.get(), header.sh_link, entry.d_un.d_val) : nullptr;
      libraries += name ? fmt::format("\t{}", name) : "";
    }
  }
  return libraries;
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

}  // namespace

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
      "{} links no MPI, and no mpirun started it. Put mpirun first, as in "
      "`mpirun -n 4 wavescale record --out DIR -- PROGRAM`, or give --mpi openmpi or --mpi mpich",
      program.string());
}

}  // namespace wavescale::cli
