wavescale_module(base bytes.cpp files.cpp hilbert.cpp memory.cpp pool.cpp staged_files.cpp text.cpp units.cpp PUBLIC fmt::fmt)
