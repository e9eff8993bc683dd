wavescale_module(diagnosis balance.cpp comparison.cpp delays.cpp diagnosis.cpp functions.cpp paths.cpp subject.cpp
  trace_loads.cpp waits.cpp PUBLIC wavescale::run PRIVATE wavescale::trace_formats)
wavescale_optimise_lightly(wavescale_diagnosis EXCEPT balance.cpp comparison.cpp delays.cpp paths.cpp trace_loads.cpp waits.cpp)
