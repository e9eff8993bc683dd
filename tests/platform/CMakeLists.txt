wavescale_test(platform platform_test.cpp topology_test.cpp LINK wavescale::platform)
