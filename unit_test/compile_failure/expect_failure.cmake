# SPDX-License-Identifier: BSD-3-Clause
# Builds TARGET in BUILD_DIR, and passes if that fails with exactly one error, which holds TEXT.
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD_DIR} --target ${TARGET}
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REPLACE ";" "," output "${output}")
string(REGEX MATCHALL ": error: [^\n]*" errors "${output}")
# nvcc says this after each call of a host function from the device.
list(FILTER errors EXCLUDE REGEX "is undefined in device code")
list(LENGTH errors count)
if(status EQUAL 0 OR NOT count EQUAL 1 OR NOT errors MATCHES "${TEXT}")
  message(FATAL_ERROR "Expected one error holding \"${TEXT}\", but the compiler said:\n${output}")
endif()
