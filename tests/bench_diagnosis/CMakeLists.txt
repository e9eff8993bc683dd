wavescale_benchmark(diagnosis diagnosis.cpp LINK nlohmann_json::nlohmann_json wavescale::trace)
add_dependencies(diagnosis_bench probes wavescale)
