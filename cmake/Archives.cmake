# SPDX-License-Identifier: BSD-3-Clause
# The target `package` archives an install, and `package_source` the sources.

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME sumac-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME})
set(CPACK_SOURCE_PACKAGE_FILE_NAME sumac-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)

string(REGEX REPLACE "[][+.*()^$?|\\]" "\\\\\\0" sumac_folders "${PROJECT_SOURCE_DIR};${PROJECT_BINARY_DIR}")
list(POP_FRONT sumac_folders sumac_source sumac_binary)
# Build folders, and hidden ones other than .ci.
set(CPACK_SOURCE_IGNORE_FILES "^${sumac_binary}/" "^${sumac_source}/([^/]*build[^/]*/|install/|\\.([^c]|c[^i])[^/]*/|\\.git$|CMakeUserPresets)"
  "/__pycache__/")
include(CPack)
