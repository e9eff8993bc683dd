wavescale_test(suite suite_test.cpp LINK wavescale::engine wavescale::workloads)
