option(WAVESCALE_FUZZ "Build the libFuzzer targets (needs Clang); see docs/format-wsl.md" OFF)

add_library(fuzz_targets STATIC archive_fuzzer.cpp trace_fuzzers.cpp)
target_link_libraries(fuzz_targets PUBLIC wavescale::load wavescale::engine wavescale::workloads)

wavescale_test(fuzz replay_test.cpp LINK fuzz_targets)

# Each reader's target is a function of fuzzers.hpp.
foreach(reader IN ITEMS archive trace text goal)
  add_library(${reader}_fuzzer_entry OBJECT entry.cpp)
  target_compile_definitions(${reader}_fuzzer_entry PRIVATE WAVESCALE_FUZZ_TARGET=fuzz_${reader})
  target_link_libraries(${reader}_fuzzer_entry PUBLIC fuzz_targets)
  if(WAVESCALE_FUZZ)
    add_executable(${reader}_fuzzer)
    target_link_libraries(${reader}_fuzzer PRIVATE ${reader}_fuzzer_entry)
    target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
