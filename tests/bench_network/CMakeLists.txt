wavescale_benchmark(prediction prediction.cpp LINK wavescale::options)
wavescale_benchmark(sensitivity sensitivity.cpp LINK wavescale::options)
add_dependencies(prediction_bench wavescale wavescale-mpi probes)
add_dependencies(sensitivity_bench wavescale)
