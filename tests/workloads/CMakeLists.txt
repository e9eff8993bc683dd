wavescale_test(workloads amr_test.cpp goal_test.cpp workload_test.cpp
               LINK wavescale::engine wavescale::load wavescale::workloads)
