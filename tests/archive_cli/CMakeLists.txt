find_package(nlohmann_json REQUIRED)

wavescale_test(archive_cli commands_test.cpp LINK load_samples nlohmann_json::nlohmann_json)
add_dependencies(archive_cli_test wavescale)
