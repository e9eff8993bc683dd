add_library(wavescale_report INTERFACE)
add_library(wavescale::report ALIAS wavescale_report)
