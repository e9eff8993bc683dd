wavescale_benchmark(report million.cpp LINK wavescale::report wavescale::study)
add_dependencies(report_bench wavescale)
