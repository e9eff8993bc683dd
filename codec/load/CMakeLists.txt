add_subdirectory(tile)

wavescale_module(load
  archive.cpp c_api.cpp compress.cpp decode.cpp figures.cpp format.cpp layout.cpp matrix_file.cpp measure.cpp
  overview.cpp part_store.cpp pick_region.cpp segment_format.cpp segments.cpp settings.cpp tally.cpp threads.cpp tile_goal.cpp
  ezw/entropy.cpp ezw/lifting.cpp ezw/plan.cpp ezw/serial.cpp ezw/tile_coder.cpp ezw/transform.cpp ezw/zerotree.cpp
  files/cells.cpp files/csv.cpp files/npy.cpp files/table.cpp
  PUBLIC wavescale::base wavescale::tile
  PRIVATE PkgConfig::highway PkgConfig::xxhash Threads::Threads)
