wavescale_test(parallel appender_test.cpp parallel_test.cpp LINK wavescale::parallel wavescale::engine load_samples)
