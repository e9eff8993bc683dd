wavescale_benchmark(work work_bench.cpp LINK load_samples wavescale::calibration)
