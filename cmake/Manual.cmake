# SPDX-License-Identifier: BSD-3-Clause
# The target sumac_manual makes one site, in manual/ of the build folder, from the pages and from the
# comments in the public headers.

find_package(Doxygen 1.18 REQUIRED)

# A topic's public headers lie on top of its folder.
set(topics accumulators algorithms arguments checks edges linalg mpi scatter teams)
list(TRANSFORM topics REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/sumac/\\0")
list(JOIN topics "\" \"" sumac_topics)
configure_file(docs/site/Doxyfile.in Doxyfile @ONLY)

add_custom_target(sumac_manual ALL Doxygen::doxygen ${PROJECT_BINARY_DIR}/Doxyfile
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Writing ${PROJECT_BINARY_DIR}/manual/index.html")
