# Part of wavescale::load, and so under its include root, but a library of its own that needs nothing else of it.
set(root ${PROJECT_BINARY_DIR}/include/load)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH load_dir)
file(MAKE_DIRECTORY ${root}/wavescale)
file(CREATE_LINK ${load_dir} ${root}/wavescale/load SYMBOLIC)

add_library(wavescale_tile STATIC non_finite.cpp tile_codec.cpp)
add_library(wavescale::tile ALIAS wavescale_tile)
target_include_directories(wavescale_tile PUBLIC $<BUILD_INTERFACE:${root}>)
target_link_libraries(wavescale_tile PUBLIC wavescale::base)
