# wavescale_module(NAME SOURCES... [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes the current folder the library wavescale::NAME, with its headers at <wavescale/NAME/...>. Each module has an
# include root of its own, so a header can be included only by targets that link its module: that enforces the floors.
function(wavescale_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/wavescale)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/wavescale/${name} SYMBOLIC)

  add_library(wavescale_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  add_library(wavescale::${name} ALIAS wavescale_${name})
  target_compile_features(wavescale_${name} PUBLIC cxx_std_20)
  target_include_directories(wavescale_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(wavescale_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
