wavescale_test(predict patterns_test.cpp computing_test.cpp commands_test.cpp LINK trace_samples nlohmann_json::nlohmann_json wavescale::load)
add_dependencies(predict_test wavescale)
