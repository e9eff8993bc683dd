# The probe for programs that smpirun starts. It is here because codec/ does not know SimGrid.
if(TARGET wavescale::effort)
  wavescale_probe(smpi PkgConfig::simgrid fortran.cpp process.cpp)
  target_include_directories(wavescale-probe-smpi SYSTEM PRIVATE ${SMPI_INCLUDE_DIR})
endif()
