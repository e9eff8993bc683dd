find_package(nlohmann_json REQUIRED)

wavescale_test(commands failure_test.cpp foreign_files_test.cpp results_test.cpp usage_test.cpp
               LINK nlohmann_json::nlohmann_json)
add_dependencies(commands_test wavescale wavescale-smpi wavescale-mpi)
