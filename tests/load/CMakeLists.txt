add_library(load_samples STATIC samples.cpp)
target_include_directories(load_samples PUBLIC .)
target_link_libraries(load_samples PUBLIC wavescale::load)

wavescale_test(load bounds_test.cpp csv_test.cpp damage_test.cpp ezw_test.cpp figures_test.cpp golden_test.cpp
               npy_test.cpp reader_test.cpp settings_test.cpp
               LINK load_samples PkgConfig::highway)

add_executable(c_api_test c_api_test.c)
set_target_properties(c_api_test PROPERTIES C_STANDARD 99 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(c_api_test PRIVATE wavescale::load)
add_test(NAME load.c_api COMMAND c_api_test ${CMAKE_CURRENT_BINARY_DIR}/c_api.wsl)
