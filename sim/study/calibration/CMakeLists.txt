wavescale_module(calibration calibration.cpp codec_costs.cpp netgauge.cpp protocol_fit.cpp
  PUBLIC wavescale::engine wavescale::load wavescale::microbench)
