wavescale_module(report report.cpp PUBLIC wavescale::options)
