add_subdirectory(base)
add_subdirectory(comm)
add_subdirectory(load)
add_subdirectory(parallel)
