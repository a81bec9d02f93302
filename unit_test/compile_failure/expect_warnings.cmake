# SPDX-License-Identifier: BSD-3-Clause
# Builds TARGET in BUILD_DIR anew, and passes if Sumac's warning stands at just those lines of SOURCE
# that end in a match of MARK.
file(TOUCH ${SOURCE})
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD_DIR} --target ${TARGET}
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX REPLACE "[];[]" "" warnings "${output}")
string(REGEX MATCHALL "cpp[:(][0-9]+[0-9:)]* warning[^\n]*Sumac: the acc" warnings "${warnings}")
list(TRANSFORM warnings REPLACE "cpp.([0-9]+).*" "\\1")
list(REMOVE_DUPLICATES warnings)
list(SORT warnings COMPARE NATURAL)

file(READ ${SOURCE} text)
string(REGEX REPLACE "[];[]" "" text "${text}")
string(REGEX MATCHALL "[^\n]*\n" lines "${text}")
set(number 0)
foreach(line IN LISTS lines)
  math(EXPR number "${number} + 1")
  if(line MATCHES "// ${MARK}\n")
    list(APPEND expected ${number})
  endif()
endforeach()
if(NOT status EQUAL 0 OR NOT "${warnings}" STREQUAL "${expected}")
  message(FATAL_ERROR "Expected warnings at ${expected}, but they are at ${warnings}:\n${output}")
endif()
