wavescale_module(trace event.cpp PUBLIC wavescale::comm)
