find_package(nlohmann_json REQUIRED)

add_subdirectory(engine)
add_subdirectory(cli)
