wavescale_test(base bytes_test.cpp files_test.cpp text_test.cpp LINK wavescale::base)
