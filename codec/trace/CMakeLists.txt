add_library(wavescale_trace INTERFACE)
add_library(wavescale::trace ALIAS wavescale_trace)
