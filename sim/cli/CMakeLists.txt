find_package(CLI11 REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

# This much builds without the testbed.
wavescale_module(cli command.cpp installation.cpp mpi_family.cpp record.cpp
  PUBLIC wavescale::base PRIVATE CLI11::CLI11 PkgConfig::libelf wavescale::probe)
set_property(SOURCE command.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)
set_property(SOURCE command.cpp PROPERTY COMPILE_DEFINITIONS WAVESCALE_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH probes ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/wavescale)
file(RELATIVE_PATH examples ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/wavescale/configs)
set_property(SOURCE installation.cpp PROPERTY COMPILE_DEFINITIONS
             WAVESCALE_PROBE_FOLDER="${probes}" WAVESCALE_EXAMPLES_FOLDER="${examples}")

add_executable(wavescale main.cpp)
target_link_libraries(wavescale PRIVATE wavescale::cli)
target_link_options(wavescale PRIVATE LINKER:--as-needed)
install(TARGETS wavescale)
if(NOT WAVESCALE_TESTBED)
  return()
endif()

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/configs SYMBOLIC)

# What the testbed shares with the programs that mpirun and smpirun start.
wavescale_library(cli_runs calibration_output.cpp config_arguments.cpp printing.cpp run_arguments.cpp
  PUBLIC wavescale::calibration wavescale::cli wavescale::job_runs)
wavescale_optimise_lightly(wavescale_cli_runs)

pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
wavescale_library(cli_archives
  archive_common.cpp compress.cpp decompress.cpp info.cpp isolated.cpp region_export.cpp trace_info.cpp verify.cpp
  PUBLIC wavescale::cli_runs PRIVATE PkgConfig::minizip)
wavescale_optimise_lightly(wavescale_cli_archives)

add_executable(wavescale-codec codec_main.cpp)
target_link_libraries(wavescale-codec PRIVATE wavescale::cli_archives)
target_link_options(wavescale-codec PRIVATE LINKER:--as-needed)

add_executable(wavescale-testbed testbed_main.cpp
  analyze.cpp calibrate.cpp compare.cpp examples.cpp intervals.cpp key_reference.cpp keys.cpp measurement_arguments.cpp
  platform.cpp predict.cpp replay.cpp replay_arguments.cpp report.cpp run.cpp sensitivity.cpp sweep.cpp trace.cpp tune.cpp
  validate.cpp)
target_link_libraries(wavescale-testbed PRIVATE wavescale::cli_archives wavescale::job)
wavescale_optimise_lightly(wavescale-testbed)
add_dependencies(wavescale wavescale-codec wavescale-testbed)
install(TARGETS wavescale-codec wavescale-testbed)

if(WAVESCALE_SIMGRID)
  # smpirun loads its program as a shared library.
  add_library(wavescale-smpi MODULE smpi_main.cpp)
  set_target_properties(wavescale-smpi PROPERTIES PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(wavescale-smpi PRIVATE wavescale::cli_runs wavescale::smpi)
  wavescale_optimise_lightly(wavescale-smpi)
  install(TARGETS wavescale-smpi DESTINATION ${CMAKE_INSTALL_BINDIR})
else()
  add_custom_target(wavescale-smpi) # for the tests to depend on
endif()

if(TARGET wavescale::mpi_comm)
  foreach(program mpi calibrate)
    add_executable(wavescale-${program} ${program}_main.cpp)
    target_link_libraries(wavescale-${program} PRIVATE wavescale::cli_runs wavescale::run_on_mpi)
    wavescale_optimise_lightly(wavescale-${program})
    install(TARGETS wavescale-${program})
  endforeach()
  target_sources(wavescale-mpi PRIVATE distributed.cpp)
endif()
