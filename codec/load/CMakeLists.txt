add_subdirectory(tile)
