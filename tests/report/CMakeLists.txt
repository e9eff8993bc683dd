wavescale_test(report load_report_test.cpp chart_test.cpp LINK wavescale::report load_samples)
add_dependencies(report_test wavescale)

# Needs Chromium and the tools in package.json, which `./dev test` installs.
add_test(NAME report.browser COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/page.test.js)
set_tests_properties(report.browser PROPERTIES TIMEOUT 600 ENVIRONMENT WAVESCALE=$<TARGET_FILE:wavescale>)
