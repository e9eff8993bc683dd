pkg_check_modules(otf2 IMPORTED_TARGET GLOBAL otf2)

wavescale_module(trace_formats chrome.cpp goal_export.cpp source.cpp text_export.cpp PUBLIC wavescale::workloads)
if(otf2_FOUND)
  target_sources(wavescale_trace_formats PRIVATE otf2/archive.cpp otf2/collectives.cpp otf2/convert.cpp otf2/threads.cpp)
  target_link_libraries(wavescale_trace_formats PRIVATE PkgConfig::otf2)
  target_compile_definitions(wavescale_trace_formats PRIVATE WAVESCALE_OTF2)
endif()
