wavescale_test(analysis analysis_test.cpp changes_test.cpp LINK wavescale::analysis load_samples)
