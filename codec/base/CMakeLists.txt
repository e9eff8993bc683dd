wavescale_module(base bytes.cpp files.cpp text.cpp units.cpp PUBLIC fmt::fmt)
