wavescale_module(sweep
  axis.cpp case_folder.cpp digest.cpp forecast.cpp runner.cpp shard.cpp slurm.cpp sweep.cpp table.cpp
  PUBLIC wavescale::study PRIVATE wavescale::simulate PkgConfig::xxhash)
