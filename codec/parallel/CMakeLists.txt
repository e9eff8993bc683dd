wavescale_module(parallel compress.cpp owner.cpp store.cpp zerotrees.cpp PUBLIC wavescale::comm wavescale::load)
