wavescale_benchmark(intervals intervals.cpp LINK wavescale::options)
add_dependencies(intervals_bench wavescale)
