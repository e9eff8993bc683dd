wavescale_module(analysis analysis.cpp changes.cpp clusters.cpp estimate.cpp profile.cpp PUBLIC wavescale::load)
