# The probe lands in build/probe/. Most of it knows no MPI and is built once; mpi/ is built for each MPI found.
set(probe_folder ${PROJECT_BINARY_DIR}/probe)

wavescale_module(probe options.cpp PUBLIC wavescale::load)
add_custom_target(probes)

add_library(wavescale-marks SHARED marks.cpp)
target_include_directories(wavescale-marks INTERFACE ${probe_folder})
set_target_properties(wavescale-marks PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${probe_folder})
configure_file(wavescale_probe.h ${probe_folder}/wavescale_probe.h COPYONLY)
configure_file(wavescale_probe.inc ${probe_folder}/wavescale_probe.inc COPYONLY)
configure_file(marks.pc.in ${probe_folder}/wavescale-marks.pc @ONLY)
add_dependencies(probes wavescale-marks)

pkg_check_modules(libdw IMPORTED_TARGET GLOBAL libdw)
pkg_check_modules(papi IMPORTED_TARGET GLOBAL papi)
find_package(nlohmann_json QUIET)
if(NOT libdw_FOUND OR NOT nlohmann_json_FOUND)
  message(WARNING "The probe is not built: it needs libdw and nlohmann/json")
  return()
endif()

add_library(wavescale_effort STATIC
  archive_writer.cpp call_paths.cpp catalogue.cpp effort.cpp ledger.cpp meter.cpp summary.cpp symbols.cpp)
add_library(wavescale::effort ALIAS wavescale_effort)
target_link_libraries(wavescale_effort PUBLIC wavescale::parallel wavescale::probe
                                       PRIVATE PkgConfig::libdw nlohmann_json::nlohmann_json)
if(papi_FOUND)
  set_property(SOURCE meter.cpp PROPERTY COMPILE_DEFINITIONS WAVESCALE_HAS_PAPI)
  target_link_libraries(wavescale_effort PRIVATE PkgConfig::papi)
endif()

# wavescale_probe(MPI LIBRARY SOURCES...) makes libwavescale-probe-MPI.a, and the .pc file that links it.
# SOURCES define what mpi/process.hpp declares.
function(wavescale_probe mpi library)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(probe_folder ${PROJECT_BINARY_DIR}/probe)
  set(target wavescale-probe-${mpi})
  set(sources meetings output session traced_collectives traced_messages tracer wrappers ../../comm/mpi_comm)
  list(TRANSFORM sources REPLACE "(.+)" "${here}/mpi/\\1.cpp")
  add_library(${target}-process OBJECT ${ARGN})
  add_library(${target} STATIC ${sources} $<TARGET_OBJECTS:${target}-process>)
  foreach(part ${target} ${target}-process)
    target_compile_definitions(${part} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_link_libraries(${part} PRIVATE wavescale::effort wavescale::trace ${library} ${CMAKE_DL_LIBS})
  endforeach()
  set_target_properties(${target} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${probe_folder})
  if(NOT mpi STREQUAL "openmpi")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # The linter reads each source once.
  endif()
  target_link_options(${target} INTERFACE LINKER:-u,wavescale_probe_is_linked)
  add_dependencies(probes ${target})

  set(libraries $<TARGET_FILE:${target}>)
  foreach(part effort probe trace parallel comm load tile base)
    list(APPEND libraries $<TARGET_FILE:wavescale::${part}>)
  endforeach()
  list(APPEND libraries $<TARGET_LINKER_FILE:fmt::fmt> ${libdw_LDFLAGS} ${papi_LDFLAGS} ${highway_LDFLAGS}
                        ${xxhash_LDFLAGS} -lstdc++ -lm)
  list(JOIN libraries " " libraries)
  file(READ ${here}/probe.pc.in template)
  string(CONFIGURE "${template}" content @ONLY)
  file(GENERATE OUTPUT ${probe_folder}/${target}.pc CONTENT "${content}")
endfunction()

# The same for a real MPI, and libwavescale-probe-MPI.so to preload.
function(wavescale_preloaded_probe mpi library)
  wavescale_probe(${mpi} ${library} mpi/process.cpp)
  set(target wavescale-preload-${mpi})
  add_library(${target} MODULE mpi/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME wavescale-probe-${mpi} LINKER_LANGUAGE CXX
                        LIBRARY_OUTPUT_DIRECTORY ${probe_folder})
  target_link_libraries(${target} PRIVATE wavescale-probe-${mpi})
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mpi/exports.map
                                        LINKER:-z,defs)
  add_dependencies(probes ${target})
endfunction()

# The project's own MPI, whichever family it is of, and then the other family if pkg-config knows it.
if(TARGET MPI::MPI_CXX)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  check_cxx_symbol_exists(OPEN_MPI mpi.h WAVESCALE_USES_OPEN_MPI)
  if(WAVESCALE_USES_OPEN_MPI)
    wavescale_preloaded_probe(openmpi MPI::MPI_CXX)
  else()
    wavescale_preloaded_probe(mpich MPI::MPI_CXX)
  endif()
endif()
pkg_check_modules(openmpi QUIET IMPORTED_TARGET GLOBAL ompi-c)
pkg_check_modules(mpich QUIET IMPORTED_TARGET GLOBAL mpich)
foreach(mpi openmpi mpich)
  if(${mpi}_FOUND AND NOT TARGET wavescale-probe-${mpi})
    wavescale_preloaded_probe(${mpi} PkgConfig::${mpi})
  endif()
endforeach()
