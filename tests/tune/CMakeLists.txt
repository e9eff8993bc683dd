wavescale_test(tune algorithms_test.cpp tuner_test.cpp LINK wavescale::engine wavescale::tune)
add_dependencies(tune_test wavescale-tune-example)
