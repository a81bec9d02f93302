# SPDX-License-Identifier: BSD-3-Clause
# Runs PROGRAM on each number of RANKS. From the text FROM on, its output must not change, and it
# must match EXPECTED. If the file REFERENCE exists, that part must also equal it, which holds every
# back end to the same bits.

if(EXISTS ${REFERENCE})
  file(READ ${REFERENCE} previous)
endif()

foreach(ranks IN LISTS RANKS)
  execute_process(COMMAND ${LAUNCHER} ${ranks} ${PROGRAM} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(FIND "${output}" "${FROM}" start)
  if(start LESS 0 OR NOT output MATCHES "${EXPECTED}")
    message(FATAL_ERROR "Unexpected output on ${ranks} rank(s):\n${output}")
  endif()
  string(SUBSTRING "${output}" ${start} -1 output)
  # A failure's report names the rank that had the cell.
  string(REGEX REPLACE " on rank [0-9]+" "" output "${output}")
  if(DEFINED previous AND NOT output STREQUAL previous)
    message(FATAL_ERROR "On ${ranks} ranks:\n${output}\nOn fewer, or in the reference:\n${previous}")
  endif()
  set(previous "${output}")
endforeach()
