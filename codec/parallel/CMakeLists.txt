wavescale_module(parallel compress.cpp owner.cpp store.cpp PUBLIC wavescale::comm wavescale::load)
