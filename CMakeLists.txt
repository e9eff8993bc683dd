cmake_minimum_required(VERSION 3.25)
project(wavescale VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A simulation and replay testbed for load balance in MPI programs")

find_package(PkgConfig REQUIRED)
include(cmake/options.cmake)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Libraries from a module system or a home folder are found again once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Fused multiply-adds would make archives differ between instruction sets.
add_compile_options(-ffp-contract=off -fno-semantic-interposition
                    -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(WAVESCALE_WERROR)
  add_compile_options(-Werror)
endif()

include(GNUInstallDirs)
include(cmake/modules.cmake)
include(cmake/pkg_config.cmake)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(codec)
if(WAVESCALE_TESTBED)
  find_package(nlohmann_json REQUIRED)
  add_subdirectory(workloads)
  add_subdirectory(sim)
elseif(WAVESCALE_PROBE)
  add_subdirectory(sim/cli)
endif()
if(WAVESCALE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/debian.cmake)
endif()
