# SPDX-License-Identifier: BSD-3-Clause
# Leaves three copies of the Sumac of BUILD_DIR in INTO: an install that was `moved`, CPack's
# `archive` unpacked, and its source archive unpacked as a git repository of `sources`.

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${INTO} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(unpack config name)
  run(${CPACK} --config ${BUILD_DIR}/${config}.cmake -C ${CONFIG} -B ${INTO}/cpack -D CPACK_PACKAGE_FILE_NAME=${name})
  file(ARCHIVE_EXTRACT INPUT ${INTO}/cpack/${name}.tar.gz DESTINATION ${INTO})
  file(REMOVE_RECURSE ${INTO}/cpack)
endfunction()

file(REMOVE_RECURSE ${INTO})
file(MAKE_DIRECTORY ${INTO})
run(${CMAKE_COMMAND} --install ${BUILD_DIR} --config ${CONFIG} --prefix ${INTO}/installed)
file(RENAME ${INTO}/installed ${INTO}/moved)
unpack(CPackConfig archive)
unpack(CPackSourceConfig sources)
run(git -C sources init --quiet --initial-branch=main)
run(git -C sources add --all)
run(git -C sources -c user.name=Sumac -c user.email= -c commit.gpgsign=false commit --quiet --message=Sources)
