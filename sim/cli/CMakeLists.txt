find_package(CLI11 REQUIRED)

wavescale_module(cli calibration_output.cpp command.cpp run_arguments.cpp
  PUBLIC wavescale::calibration wavescale::study PRIVATE CLI11::CLI11 wavescale::report)
set_property(SOURCE command.cpp PROPERTY COMPILE_DEFINITIONS WAVESCALE_VERSION="${PROJECT_VERSION}")

add_executable(wavescale main.cpp machine_arguments.cpp platform.cpp replay.cpp run.cpp)
target_sources(wavescale PRIVATE analyze.cpp archive_common.cpp compress.cpp decompress.cpp info.cpp verify.cpp)
target_sources(wavescale PRIVATE calibrate.cpp record.cpp report.cpp sensitivity.cpp sweep.cpp trace.cpp)
target_sources(wavescale PRIVATE replay_arguments.cpp trace_info.cpp tune.cpp intervals.cpp)
target_link_libraries(wavescale PRIVATE wavescale::analysis wavescale::cli wavescale::report wavescale::simulate
                                        wavescale::sensitivity wavescale::sweep wavescale::traces wavescale::tuning
                                        wavescale::events)

# smpirun loads its program as a shared library.
add_library(wavescale-smpi MODULE smpi_main.cpp)
set_target_properties(wavescale-smpi PROPERTIES PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(wavescale-smpi PRIVATE wavescale::cli wavescale::smpi)

if(TARGET wavescale::mpi_comm)
  add_executable(wavescale-mpi mpi_main.cpp)
  target_link_libraries(wavescale-mpi PRIVATE wavescale::cli wavescale::mpi_comm)
  add_executable(wavescale-calibrate calibrate_main.cpp)
  target_link_libraries(wavescale-calibrate PRIVATE wavescale::cli wavescale::mpi_comm)
  add_dependencies(wavescale wavescale-calibrate)
endif()
target_link_libraries(wavescale PRIVATE wavescale::probe)
