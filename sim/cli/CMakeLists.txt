find_package(CLI11 REQUIRED)

wavescale_module(cli command.cpp PUBLIC wavescale::base PRIVATE CLI11::CLI11)
target_compile_definitions(wavescale_cli PRIVATE WAVESCALE_VERSION="${PROJECT_VERSION}")

add_executable(wavescale main.cpp)
target_link_libraries(wavescale PRIVATE wavescale::cli nlohmann_json::nlohmann_json)
target_sources(wavescale PRIVATE analyze.cpp archive_common.cpp compress.cpp decompress.cpp info.cpp verify.cpp)
target_link_libraries(wavescale PRIVATE wavescale::analysis)
