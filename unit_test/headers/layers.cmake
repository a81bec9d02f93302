# SPDX-License-Identifier: BSD-3-Clause
# Fails if a header in SOURCE_DIR includes one of a higher layer, or mpi.h outside the MPI layer.

cmake_minimum_required(VERSION 3.22)

set(layers base reduction accumulators arguments planning backend engine algorithms edges checks scatter teams linalg mpi)

file(GLOB_RECURSE headers RELATIVE ${SOURCE_DIR}/sumac ${SOURCE_DIR}/sumac/*.hpp)
list(FILTER headers INCLUDE REGEX /)
foreach(header IN LISTS headers)
  string(REGEX MATCH "^[a-z]+" layer ${header})
  list(FIND layers ${layer} height)
  if(height EQUAL -1)
    message(SEND_ERROR "${header} is in no known layer")
  endif()
  file(STRINGS ${SOURCE_DIR}/sumac/${header} includes REGEX "^#include <(sumac/[a-z]+/|mpi\\.h)")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "^#include <(sumac/)?([a-z]+).*" "\\2" included_layer "${include}")
    list(FIND layers ${included_layer} included_height)
    if(included_height GREATER height)
      message(SEND_ERROR "${header} reaches up: ${include}")
    endif()
  endforeach()
endforeach()
