find_package(nlohmann_json REQUIRED)

add_subdirectory(engine)
add_subdirectory(analysis)
add_subdirectory(cli)
