add_subdirectory(microbench)
add_subdirectory(options)

wavescale_module(workloads
  bursty.cpp halo.cpp matrix.cpp measured.cpp noise.cpp synthetic.cpp workload.cpp
  amr/amr.cpp amr/epoch.cpp amr/front.cpp amr/mesh.cpp
  goal/execute.cpp goal/parse.cpp
  replay/algorithms.cpp replay/player.cpp replay/replay.cpp replay/tags.cpp replay/workload.cpp
  suite/cartesian.cpp suite/cg.cpp suite/fft.cpp suite/multigrid.cpp suite/particles.cpp suite/stencil.cpp
  suite/wavefront.cpp
  PUBLIC wavescale::comm wavescale::options wavescale::trace PRIVATE wavescale::load)
