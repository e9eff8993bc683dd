wavescale_test(comm collectives_test.cpp LINK wavescale::engine)
