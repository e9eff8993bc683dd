wavescale_module(calibration allocations.cpp calibration.cpp codec_costs.cpp curves.cpp machine_fit.cpp measurements.cpp protocol_fit.cpp
  validation.cpp PUBLIC wavescale::engine wavescale::host wavescale::load wavescale::microbench)
wavescale_optimise_lightly(wavescale_calibration EXCEPT protocol_fit.cpp)
