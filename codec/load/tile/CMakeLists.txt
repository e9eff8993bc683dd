# Part of wavescale::load, and so under its include root, but a library of its own that needs nothing else of it.
set(root ${PROJECT_BINARY_DIR}/include/load)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH load_dir)
file(MAKE_DIRECTORY ${root}/wavescale)
file(CREATE_LINK ${load_dir} ${root}/wavescale/load SYMBOLIC)

add_library(wavescale_tile STATIC
  diagonals.cpp even_grid.cpp grid.cpp low_bits.cpp model.cpp non_finite.cpp plane.cpp predictor.cpp predictor_kernels.cpp
  profile.cpp quick.cpp smooth.cpp stepwise.cpp tile_shape.cpp tokens.cpp wavelet.cpp
  dec_predictive.cpp dec_quick.cpp dec_smooth.cpp dec_tile.cpp dec_tokens.cpp
  enc_budget.cpp enc_check.cpp enc_fit.cpp enc_glance.cpp enc_grid.cpp enc_kernels.cpp enc_pass.cpp enc_predictive.cpp
  enc_quick.cpp enc_smooth.cpp enc_steering.cpp enc_structure.cpp enc_tile.cpp enc_tokens.cpp enc_trellis.cpp enc_trials.cpp)
add_library(wavescale::tile ALIAS wavescale_tile)
target_include_directories(wavescale_tile PUBLIC $<BUILD_INTERFACE:${root}>)
target_link_libraries(wavescale_tile PUBLIC wavescale::base PRIVATE PkgConfig::highway)
# Neither changes a result; they let loops with square roots and comparisons use vectors.
set(vector_math -fno-math-errno -fno-trapping-math)
target_compile_options(wavescale_tile PRIVATE ${vector_math})
# After a precompiled header, GCC 15 cannot compile AVX-512's intrinsics without optimising.
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  wavescale_precompile(tile OPTIONS ${vector_math})
  wavescale_use_precompiled(wavescale_tile tile)
endif()
