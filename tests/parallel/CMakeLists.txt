wavescale_test(parallel parallel_test.cpp LINK wavescale::parallel wavescale::engine load_samples)
