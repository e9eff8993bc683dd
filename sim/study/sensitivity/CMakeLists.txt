wavescale_module(sensitivity run_path.cpp sensitivity.cpp tolerance.cpp
  PUBLIC wavescale::analysis wavescale::sweep PRIVATE wavescale::smpi)
