# SPDX-License-Identifier: BSD-3-Clause
# Does in FOLDER what the tutorial at PAGE tells a reader to do, against the install at Sumac_ROOT,
# and compares what the programs print with what the page shows.

cmake_minimum_required(VERSION 3.22)

file(READ ${PAGE} text)
set(program "")
while(text MATCHES "```([a-z]+)\n([^`]*)```(.*)")
  set(language ${CMAKE_MATCH_1})
  set(block "${CMAKE_MATCH_2}")
  set(text "${CMAKE_MATCH_3}")
  if(language STREQUAL "cmake")
    string(APPEND project "${block}")
  elseif(language STREQUAL "text")
    string(APPEND shown_by_${program} "${block}")
  elseif(language STREQUAL "cpp" AND block MATCHES "int main")
    set(program main)
    if(block MATCHES "MPI_Init")
      set(program ranks)
    endif()
    set(source_of_${program} "${block}")
  elseif(language STREQUAL "cpp")
    # A step's function goes above main, and its call at the end.
    string(REGEX MATCH "(^|\n)void ([a-z_]+)" found "${block}")
    string(REGEX REPLACE "}\n$" "  ${CMAKE_MATCH_2}(x);\n}\n" source_of_main "${source_of_main}")
    string(REPLACE "int main" "${block}\nint main" source_of_main "${source_of_main}")
  endif()
endwhile()
file(WRITE ${FOLDER}/CMakeLists.txt "${project}")
file(WRITE ${FOLDER}/main.cpp "${source_of_main}")
file(WRITE ${FOLDER}/ranks.cpp "${source_of_ranks}")

execute_process(COMMAND ${CMAKE_COMMAND} -S ${FOLDER} -B ${FOLDER}/build -DSumac_ROOT=${Sumac_ROOT}
  -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_EXE_LINKER_FLAGS=${LINKER_FLAGS}" -DMPI_CXX_COMPILER=${MPI_COMPILER}
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${FOLDER}/build COMMAND_ERROR_IS_FATAL ANY)

function(expect shown)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  if(NOT printed STREQUAL shown)
    message(FATAL_ERROR "${ARGN} printed\n${printed}but the tutorial shows\n${shown}")
  endif()
endfunction()

expect("${shown_by_main}" ${FOLDER}/build/tutorial)
foreach(ranks 1 2 3)
  expect("${shown_by_ranks}" ${MPIEXEC} -n ${ranks} ${FOLDER}/build/ranks)
endforeach()
