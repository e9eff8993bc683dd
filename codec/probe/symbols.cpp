#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <span>

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <wavescale/probe/symbols.hpp>

namespace wavescale::probe {
namespace {

template <typename Value>
using Malloced = std::unique_ptr<Value, decltype([](void* block) { std::free(block); })>;

/// Separate debugging files are looked for on disk by build id, and never on a server.
constexpr Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo,
                                   .section_address = dwfl_offline_section_address};

std::string file_name(const std::string& path) {
  return std::filesystem::path(path).filename().string();
}

bool is_runtime(const std::string& file) {
  constexpr auto prefixes =
      std::to_array<std::string_view>({"libmpi.", "libmpi_", "libmpich", "libmpifort", "libsimgrid",
                                       "libc.so", "libpthread", "libstdc++", "libwavescale-probe"});
  return std::ranges::any_of(prefixes,
                             [name = file_name(file)](auto prefix) { return name.starts_with(prefix); });
}

/// Empty if the entry has no name.
std::string function_of(Dwarf_Die& scope) {
  Dwarf_Attribute attribute{};
  const char* name = dwarf_formstring(dwarf_attr_integrate(&scope, DW_AT_linkage_name, &attribute));
  if (name == nullptr || !std::string_view(name).starts_with("_Z")) {
    name = dwarf_diename(&scope);
  }
  return name ? plain_function_name(name) : "";
}

Dwarf_Word number_in(Dwarf_Die& scope, unsigned name) {
  Dwarf_Attribute attribute{};
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&scope, name, &attribute), &number);
  return number;
}

/// The frames at an address, of which `outer` has the symbol's name and the innermost line.
std::vector<Frame> with_inlined_frames(Dwfl_Module* module, Dwarf_Addr address, Frame outer) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  Dwarf_Die* scopes = nullptr;
  Dwarf_Files* files = nullptr;
  if (unit == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0 ||
      dwarf_getscopes(unit, address - bias, &scopes) <= 0) {
    return {outer};
  }
  // Those scopes lead to where an inlined function was defined; these lead to where it was called.
  const Malloced<Dwarf_Die> innermost(std::exchange(scopes, nullptr));
  const int count = std::max(dwarf_getscopes_die(innermost.get(), &scopes), 0);
  const Malloced<Dwarf_Die> enclosing(scopes);
  std::vector<Frame> frames;
  for (Dwarf_Die& scope : std::span(scopes, static_cast<std::size_t>(count))) {
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
      frames.push_back({function_of(scope), outer.place, true});
      const char* file = dwarf_filesrc(files, number_in(scope, DW_AT_call_file), nullptr, nullptr);
      outer.place = fmt::format("{}:{}", file ? file : "?", number_in(scope, DW_AT_call_line));
    } else if (dwarf_tag(&scope) == DW_TAG_subprogram) {
      if (std::string name = function_of(scope); !outer.function.ends_with(name)) {
        outer.function = std::move(name);
      }
      break;
    }
  }
  frames.push_back(std::move(outer));
  return frames;
}

}  // namespace

std::string plain_function_name(std::string_view symbol) {
  // Compilers add suffixes such as .cold and .constprop.0, and linkers versions.
  std::string bare(symbol.substr(0, symbol.find_first_of(".@", 1)));
  const Malloced<char> demangled(
      bare.starts_with("_Z") ? abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr) : nullptr);
  if (!demangled) {
    return bare;
  }
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (std::string_view rest = demangled.get(); !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with(anonymous)) {
      rest.remove_prefix(anonymous.size() - 1);
    } else if (depth == 0 && rest.starts_with("operator") && (name.empty() || name.back() == ':')) {
      return name.append(rest.substr(0, rest.find('(', std::string_view("operator(").size())));
    } else if (std::string_view("<([").find(rest.front()) != std::string_view::npos) {
      ++depth;
    } else if (std::string_view(">)]").find(rest.front()) != std::string_view::npos) {
      --depth;
    } else if (depth == 0 && rest.starts_with(" const")) {
      rest.remove_prefix(std::string_view("const").size());
    } else if (depth == 0 && rest.front() == ' ') {
      name.clear();  // that was the type returned
    } else if (depth == 0) {
      name += rest.front();
    }
  }
  return name;
}

Symbols::Module Symbols::open(const std::string& file) {
  Module module{.session = {dwfl_begin(&callbacks), dwfl_end}};
  module.content = dwfl_report_elf(module.session.get(), "", file.c_str(), -1, 0, true);
  dwfl_report_end(module.session.get(), nullptr, nullptr);
  for (int index = dwfl_module_getsymtab(module.content) - 1; index > 0; --index) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module.content, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
      module.functions.push_back({address, symbol.st_size, name});
    }
  }
  std::ranges::sort(module.functions, {}, &Function::address);
  return module;
}

std::vector<Frame> Symbols::frames_at(const Module& module, const CodeAddress& return_address) {
  const std::string offset = fmt::format("{}+{:#x}", file_name(return_address.file), return_address.offset);
  Frame frame{offset, offset};
  if (module.content == nullptr) {
    return {frame};
  }
  const Dwarf_Addr address = return_address.offset - 1;  // within the call
  const auto after = std::ranges::upper_bound(module.functions, address, {}, &Function::address);
  if (after != module.functions.begin() && address - after[-1].address < after[-1].size) {
    frame.function = plain_function_name(after[-1].symbol);
  }
  int line = 0;
  const char* file =
      dwfl_lineinfo(dwfl_module_getsrc(module.content, address), nullptr, &line, nullptr, nullptr, nullptr);
  if (file == nullptr) {
    return {frame};
  }
  return with_inlined_frames(module.content, address,
                             {frame.function, fmt::format("{}:{}", file, line), true});
}

const std::vector<Frame>& Symbols::resolve(const CodeAddress& address) {
  Module& module = modules_[address.file];
  if (!module.session) {
    module = open(address.file);
  }
  std::vector<Frame>& frames = module.resolved[address.offset];
  if (frames.empty()) {
    frames = frames_at(module, address);
  }
  return frames;
}

std::vector<Frame> Symbols::frames_of(const CallPath& path) {
  std::vector<Frame> frames;
  bool seen_own_code = false;
  for (const CodeAddress& address : path.callers) {
    if (!is_runtime(address.file)) {
      seen_own_code = true;
      std::ranges::copy(resolve(address), std::back_inserter(frames));
    } else if (seen_own_code && file_name(address.file).starts_with("libc.so")) {
      break;  // what called main, or started the thread
    }
  }
  return frames;
}

}  // namespace wavescale::probe
