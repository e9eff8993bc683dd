wavescale_module(tune tuner.cpp PUBLIC wavescale::comm)

if(PROJECT_IS_TOP_LEVEL AND TARGET wavescale::mpi_comm)
  add_executable(wavescale-tune-example example.cpp)
  target_link_libraries(wavescale-tune-example PRIVATE wavescale::mpi_comm wavescale::tune)
endif()
