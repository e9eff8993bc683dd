wavescale_module(options json_text.cpp options.cpp PUBLIC wavescale::base nlohmann_json::nlohmann_json)
