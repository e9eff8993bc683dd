add_library(load_samples STATIC samples.cpp)
target_include_directories(load_samples PUBLIC .)
target_link_libraries(load_samples PUBLIC wavescale::load)
