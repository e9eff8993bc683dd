wavescale_module(microbench parameters.cpp round_trips.cpp PUBLIC wavescale::comm)
