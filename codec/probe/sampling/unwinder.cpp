#include <array>
#include <cstring>

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <wavescale/probe/sampling/unwinder.hpp>

namespace wavescale::probe {
namespace {

// DWARF's numbers on x86-64.
constexpr int frame_pointer_register = 6;
constexpr int program_counter_register = 16;

/// Leaves no descriptor open for the program's children to inherit.
int open_module(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, char** file, Elf** elf) {
  const int descriptor = dwfl_linux_proc_find_elf(module, data, name, base, file, elf);
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
}

constexpr Dwfl_Callbacks module_callbacks{.find_elf = open_module,
                                          .find_debuginfo = [](auto... /*module*/) { return -1; }};

const StackCopy& copy_in(void* state) {
  return **static_cast<const StackCopy**>(state);
}

constexpr Dwfl_Thread_Callbacks thread_callbacks{
    .next_thread = [](Dwfl* /*session*/, void* /*state*/, void** /*thread*/) { return 0; },
    .get_thread =
        [](Dwfl* /*session*/, pid_t /*id*/, void* state, void** thread) {
          *thread = state;
          return true;
        },
    .memory_read =
        [](Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* word, void* state) {
          const StackCopy& copy = copy_in(state);
          // The kernel copies from the stack pointer up. What a leaf saved below that is only its callers'
          // registers.
          const std::uint64_t offset = address - copy.stack_pointer;
          if (offset >= copy.stack.size() || copy.stack.size() - offset < sizeof *word) {
            *word = copy.frame_pointer;
            return address < copy.stack_pointer;
          }
          std::memcpy(word, &copy.stack[offset], sizeof *word);
          return true;
        },
    .set_initial_registers =
        [](Dwfl_Thread* thread, void* state) {
          const StackCopy& copy = copy_in(state);
          const std::array<Dwarf_Word, 3> values{copy.frame_pointer, copy.stack_pointer,
                                                 copy.program_counter};
          return dwfl_thread_state_registers(thread, frame_pointer_register, 2, values.data()) &&
                 dwfl_thread_state_registers(thread, program_counter_register, 1, &values[2]);
        }};

}  // namespace

Unwinder::Unwinder() : session_(dwfl_begin(&module_callbacks)) {
  find_modules();
  dwfl_attach_state(session_, nullptr, getpid(), &thread_callbacks, static_cast<void*>(&copy_));
}

Unwinder::~Unwinder() {
  dwfl_end(session_);
}

void Unwinder::find_modules() {
  dwfl_report_begin_add(session_);
  dwfl_linux_proc_report(session_, getpid());
  dwfl_report_end(session_, nullptr, nullptr);
}

Addresses Unwinder::unwind(const StackCopy& copy) {
  // The program may have opened a library, or may be running code that it generated.
  if (dwfl_addrmodule(session_, copy.program_counter) == nullptr && copy.wall > found_modules_at_ + 1) {
    found_modules_at_ = copy.wall;
    find_modules();
  }
  copy_ = &copy;
  Addresses addresses;
  const auto on_frame = [](Dwfl_Frame* frame, void* state) -> int {
    auto& found = *static_cast<Addresses*>(state);
    Dwarf_Addr address = 0;
    dwfl_frame_pc(frame, &address, nullptr);
    found.push_back(address);
    return found.size() < CallPaths::max_depth ? DWARF_CB_OK : DWARF_CB_ABORT;
  };
  dwfl_getthread_frames(session_, getpid(), on_frame, &addresses);
  addresses.resize(std::max<std::size_t>(addresses.size(), 1));
  addresses.front() = copy.program_counter + 1;
  return addresses;
}

CodeAddress Unwinder::locate(std::uint64_t address) const {
  Dwfl_Module* const module = dwfl_addrmodule(session_, address - 1);
  Dwarf_Addr bias = 0;
  if (module == nullptr || dwfl_module_getelf(module, &bias) == nullptr) {
    return {"[generated code]"};
  }
  return {dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr),
          address - bias};
}

}  // namespace wavescale::probe
