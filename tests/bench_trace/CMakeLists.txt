wavescale_benchmark(trace trace_bench.cpp LINK wavescale::options wavescale::trace)
add_dependencies(trace_bench wavescale)
