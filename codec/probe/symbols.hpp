// Turns code addresses into functions, files and lines, by reading the modules' files with libdw.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/probe/call_paths.hpp>

struct Dwfl;
struct Dwfl_Module;

namespace wavescale::probe {

/// A call that a function makes.
struct Frame {
  /// Without a symbol, the same as `place`.
  std::string function;
  /// "src/solve.c:12", or without debugging information "app+0x11c8".
  std::string place;
  bool has_line = false;

  bool operator==(const Frame&) const = default;
};

/// "ns::Grid::solve", from the symbol of `void ns::Grid<3>::solve(int) const`.
std::string plain_function_name(std::string_view symbol);

class Symbols {
 public:
  /// The program's own frames, innermost first and inlined ones included: none of MPI or of the C library.
  std::vector<Frame> frames_of(const CallPath& path);
  /// The same for a sample, and without those of the languages' own libraries. None if it lies inside MPI.
  std::vector<Frame> computing_in(CallPath path);

 private:
  class Scopes;
  struct Function {
    std::uint64_t address;
    std::uint64_t size;
    const char* symbol;
  };
  struct Module {
    std::shared_ptr<Dwfl> session;
    /// Null if the file cannot be read.
    Dwfl_Module* content = nullptr;
    /// By address. libdw's own search reads the whole table for each.
    std::vector<Function> functions;
    std::shared_ptr<Scopes> scopes;
    std::map<std::uint64_t, std::vector<Frame>> resolved;
  };

  static Module open(const std::string& file);
  /// `outer` has the symbol's name and the innermost line.
  static std::vector<Frame> with_inlined_frames(const Module& module, std::uint64_t address, Frame outer);
  static std::vector<Frame> frames_at(const Module& module, const CodeAddress& return_address);
  const std::vector<Frame>& resolve(const CodeAddress& address);

  std::map<std::string, Module> modules_;
};

}  // namespace wavescale::probe
