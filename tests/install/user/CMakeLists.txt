# A project outside wavescale, with the parts that docs/install.md does not show.
cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(wavescale REQUIRED COMPONENTS mpi)

add_executable(tuned ../../../codec/tune/example.cpp)
target_link_libraries(tuned PRIVATE wavescale::codec wavescale::mpi_comm)
target_compile_definitions(tuned PRIVATE OMPI_SKIP_MPICXX)

file(WRITE ${PROJECT_BINARY_DIR}/marked.c [[
#include <wavescale/load/wavescale_load.h>
#include <wavescale_probe.h>
int main(void) {
  wavescale_archive* archive;
  wavescale_step();
  return wavescale_open("absent.wsl", &archive) != WAVESCALE_BAD_INPUT;
}
]])
add_executable(marked ${PROJECT_BINARY_DIR}/marked.c)
target_link_libraries(marked PRIVATE wavescale::codec wavescale::marks)

# No installed header includes one that stayed behind.
file(GLOB_RECURSE headers ${INSTALLED_HEADERS}/wavescale/*.hpp)
list(FILTER headers EXCLUDE REGEX -inl)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
file(WRITE ${PROJECT_BINARY_DIR}/headers.cpp ${headers})
target_sources(tuned PRIVATE ${PROJECT_BINARY_DIR}/headers.cpp)
