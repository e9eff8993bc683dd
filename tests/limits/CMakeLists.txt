wavescale_test(limits limits_test.cpp LINK trace_samples wavescale::load wavescale::options)
add_dependencies(limits_test wavescale)
