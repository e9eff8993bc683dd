wavescale_module(engine
  loggp/causes.cpp loggp/deadlock.cpp loggp/event_queue.cpp loggp/event_rank.cpp loggp/loggops.cpp loggp/loggops_text.cpp
  loggp/loggp.cpp loggp/mailbox.cpp loggp/network.cpp smpi/limits.cpp
  PUBLIC wavescale::platform)

# SimGrid defines the MPI functions, so it cannot share a program with real MPI and has a library of its own.
pkg_check_modules(simgrid REQUIRED IMPORTED_TARGET GLOBAL simgrid)
find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi HINTS ${simgrid_INCLUDEDIR} REQUIRED)
add_library(wavescale_smpi STATIC
  smpi/export.cpp smpi/launch.cpp smpi/settings.cpp smpi/smpi.cpp smpi/smpi_comm.cpp smpi/xml_topology.cpp smpi/zone.cpp
  ${PROJECT_SOURCE_DIR}/codec/comm/mpi_comm.cpp)
add_library(wavescale::smpi ALIAS wavescale_smpi)
target_include_directories(wavescale_smpi SYSTEM PUBLIC ${SMPI_INCLUDE_DIR})
target_link_libraries(wavescale_smpi PUBLIC wavescale::engine PkgConfig::simgrid)
