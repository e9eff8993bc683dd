find_library(ZFP_LIBRARY zfp REQUIRED)
wavescale_benchmark(codec main.cpp sizes.cpp speed.cpp LINK wavescale::load ${ZFP_LIBRARY})
