wavescale_module(base bytes.cpp files.cpp hilbert.cpp pool.cpp text.cpp units.cpp PUBLIC fmt::fmt)
