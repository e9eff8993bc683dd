wavescale_module(study
  child_process.cpp config_file.cpp diagnosis.cpp efficiency.cpp engine_choice.cpp expectations.cpp experiment.cpp
  host.cpp interrupts.cpp overrides.cpp plan.cpp progress.cpp result.cpp result_files.cpp run_config.cpp run_folder.cpp
  staged_folder.cpp
  PUBLIC wavescale::engine wavescale::parallel wavescale::workloads)
set_property(SOURCE result.cpp PROPERTY COMPILE_DEFINITIONS WAVESCALE_VERSION="${PROJECT_VERSION}"
             WAVESCALE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

add_library(wavescale_simulate STATIC simulate.cpp)
add_library(wavescale::simulate ALIAS wavescale_simulate)
target_link_libraries(wavescale_simulate PUBLIC wavescale::study wavescale::smpi)
