find_package(nlohmann_json REQUIRED)

add_subdirectory(cli)
