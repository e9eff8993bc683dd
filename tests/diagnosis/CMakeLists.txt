wavescale_test(diagnosis compare_test.cpp waits_test.cpp what_if_test.cpp LINK trace_samples nlohmann_json::nlohmann_json)
add_dependencies(diagnosis_test wavescale)
