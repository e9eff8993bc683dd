wavescale_test(tile budget_test.cpp goals_test.cpp methods_test.cpp stages_test.cpp stream_test.cpp tiles.cpp
               LINK wavescale::tile PkgConfig::highway)
