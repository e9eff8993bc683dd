wavescale_module(base bytes.cpp files.cpp hilbert.cpp memory.cpp pool.cpp staged_folder.cpp switchover.cpp text.cpp units.cpp PUBLIC fmt::fmt)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_property(SOURCE pool.cpp PROPERTY COMPILE_DEFINITIONS WAVESCALE_SANITIZED)
endif()
