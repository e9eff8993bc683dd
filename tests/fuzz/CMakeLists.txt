option(WAVESCALE_FUZZ "Build the libFuzzer targets (needs Clang); see docs/format-wsl.md" OFF)

add_library(archive_fuzz_target OBJECT archive_fuzzer.cpp)
target_link_libraries(archive_fuzz_target PUBLIC wavescale::load)

wavescale_test(fuzz replay_test.cpp LINK archive_fuzz_target)

if(WAVESCALE_FUZZ)
  add_executable(archive_fuzzer)
  target_link_libraries(archive_fuzzer PRIVATE archive_fuzz_target)
  target_link_options(archive_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
