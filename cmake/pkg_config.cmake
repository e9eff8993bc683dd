# wavescale_pkg_config(NAME DESCRIPTION text [REQUIRES packages...] LIBS flags...)
#
# Installs NAME.pc, which holds no absolute path, so the prefix can be moved. A twin in build/probe/ serves a build
# that is not installed.
function(wavescale_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION" "REQUIRES;LIBS")
  list(JOIN arg_REQUIRES " " requires)
  list(JOIN arg_LIBS " " libs)
  set(template ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package.pc.in)

  set(libdir "\${pcfiledir}/../lib")
  set(includedir "\${pcfiledir}")
  configure_file(${template} ${PROJECT_BINARY_DIR}/probe/${name}.pc @ONLY)

  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(libdir "\${pcfiledir}/..")
  set(includedir "\${libdir}/${headers}")
  configure_file(${template} ${PROJECT_BINARY_DIR}/package/${name}.pc @ONLY)
  if(PROJECT_IS_TOP_LEVEL)
    install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
endfunction()
