wavescale_benchmark(programs DRIVER programs.cpp LINK nlohmann_json::nlohmann_json wavescale::trace)
add_dependencies(programs_bench probes wavescale)
