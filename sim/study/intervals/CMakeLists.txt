wavescale_module(events events.cpp values.cpp PUBLIC wavescale::intervals wavescale::simulate)
