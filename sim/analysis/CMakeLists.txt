wavescale_module(analysis analysis.cpp changes.cpp clusters.cpp critical_path.cpp estimate.cpp profile.cpp PUBLIC wavescale::engine wavescale::load)
