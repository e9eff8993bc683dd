find_package(Boost REQUIRED)
find_path(WAVESCALE_KISSFFT kissfft/kissfft.hh REQUIRED DOC "KissFFT's headers, as in Debian's libkissfft-dev")

wavescale_module(intervals collector.cpp evidence.cpp power_law.cpp rhythm.cpp summary.cpp summary_files.cpp
  PUBLIC wavescale::options PRIVATE Boost::headers wavescale::load)
target_include_directories(wavescale_intervals SYSTEM PRIVATE ${WAVESCALE_KISSFFT})
