wavescale_test(released released_test.cpp LINK wavescale::load wavescale::trace PkgConfig::xxhash)
