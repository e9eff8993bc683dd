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

bool is_among(const std::string& file, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [name = file_name(file)](auto prefix) { return name.starts_with(prefix); });
}

bool is_mpi(const std::string& file) {
  return is_among(file, {"libmpi.", "libmpi_", "libmpich", "libmpifort", "libsimgrid", "libwavescale-probe",
                         "wavescale-wrappers"});
}

bool is_runtime(const std::string& file) {
  return is_mpi(file) || is_among(file, {"libc.so", "libpthread", "libstdc++"});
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

}  // namespace

/// The functions, blocks and inlined calls within each entry. libdw's own search reads a whole unit for each
/// address.
class Symbols::Scopes {
 public:
  /// The outermost first.
  std::vector<Dwarf_Die> around(Dwarf_Die unit, Dwarf_Addr address) {
    std::vector<Dwarf_Die> found;
    for (Dwarf_Die outer = unit;; outer = found.back()) {
      const auto [entry, is_new] = inner_.try_emplace(outer.addr);
      if (is_new) {
        list(outer, entry->second);
      }
      const auto inner = std::ranges::find_if(
          entry->second, [&](const Range& range) { return address >= range.begin && address < range.end; });
      if (inner == entry->second.end()) {
        return found;
      }
      found.push_back(inner->scope);
    }
  }

 private:
  struct Range {
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    Dwarf_Die scope{};
  };

  /// Namespaces, modules and classes have no addresses, and may hold code. So may a function, outside its
  /// own.
  static void list(Dwarf_Die outer, std::vector<Range>& ranges) {
    Range range;
    for (int status = dwarf_child(&outer, &range.scope); status == 0;
         status = dwarf_siblingof(&range.scope, &range.scope)) {
      const std::size_t before = ranges.size();
      Dwarf_Addr base = 0;
      for (std::ptrdiff_t at = 0;
           (at = dwarf_ranges(&range.scope, at, &base, &range.begin, &range.end)) > 0;) {
        ranges.push_back(range);
      }
      if (ranges.size() == before || dwarf_tag(&range.scope) == DW_TAG_subprogram) {
        list(range.scope, ranges);
      }
    }
  }

  std::map<const void*, std::vector<Range>> inner_;
};

std::vector<Frame> Symbols::with_inlined_frames(const Module& module, std::uint64_t address, Frame outer) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module.content, address, &bias);
  Dwarf_Files* files = nullptr;
  if (unit == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
    return {outer};
  }
  std::vector<Dwarf_Die> scopes = module.scopes->around(*unit, address - bias);
  std::ranges::reverse(scopes);
  std::vector<Frame> frames;
  for (Dwarf_Die& scope : scopes) {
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
  Module module{.session = {dwfl_begin(&callbacks), dwfl_end}, .scopes = std::make_shared<Scopes>()};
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
  frame = {frame.function, fmt::format("{}:{}", file, line), true};
  return with_inlined_frames(module, address, frame);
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

std::vector<Frame> Symbols::computing_in(CallPath path) {
  if (std::ranges::any_of(path.callers, is_mpi, &CodeAddress::file)) {
    return {};
  }
  std::erase_if(path.callers, [](const CodeAddress& address) {
    return is_among(address.file, {"[vdso", "ld-linux", "libm.so", "libmvec", "libgcc_s", "libgfortran",
                                   "libgomp", "libomp"});
  });
  std::vector<Frame> frames = frames_of(path);
  std::erase_if(frames, [](const Frame& frame) {
    return frame.function.starts_with("std::") || frame.place.find("/include/c++/") != std::string::npos ||
           frame.place.starts_with("/usr/include/");
  });
  for (Frame& frame : frames) {
    // Without a symbol, all of a module is one function.
    frame.function.resize(frame.function == frame.place ? frame.function.rfind('+') : frame.function.size());
  }
  return frames;
}

}  // namespace wavescale::probe
