wavescale_module(prediction curve.cpp measuring.cpp prediction.cpp stage.cpp PUBLIC wavescale::simulation)
wavescale_optimise_lightly(wavescale_prediction)
