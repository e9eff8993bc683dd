wavescale_module(comm collectives.cpp values.cpp PUBLIC wavescale::base)
