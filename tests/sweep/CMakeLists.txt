wavescale_test(sweep cases_test.cpp command_test.cpp LINK wavescale::sweep)
add_dependencies(sweep_test wavescale)

file(GLOB sweeps CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/sweeps/*.json)
foreach(sweep IN LISTS sweeps)
  cmake_path(GET sweep STEM name)
  # A sweep resumes, so each starts by removing what an earlier build left.
  add_test(NAME study.${name}-quick
           COMMAND sh -c [[rm -rf "$2" && "$0" sweep "$1" --out "$2" --quick --jobs 1 && "$0" sweep "$1" --dry-run]]
                   $<TARGET_FILE:wavescale> ${sweep} ${CMAKE_CURRENT_BINARY_DIR}/${name})
endforeach()
