# SPDX-License-Identifier: BSD-3-Clause
# Passes if TEXTS, a regular expression, matches the message of every static_assert under SOURCE_DIR.
file(GLOB_RECURSE headers ${SOURCE_DIR}/*.hpp)
foreach(header IN LISTS headers)
  file(READ ${header} source)
  string(REGEX REPLACE "\"\n *\"|[];[]" "" source "${source}")
  string(REGEX MATCHALL ",[ \n]*\"Sumac[^\"]*\"\\)" messages "${source}")
  list(APPEND all ${messages})
endforeach()
set(uncovered ${all})
list(FILTER uncovered EXCLUDE REGEX "${TEXTS}")
if(uncovered OR NOT all)
  message(FATAL_ERROR "cases.cpp has no case for: ${uncovered}")
endif()
