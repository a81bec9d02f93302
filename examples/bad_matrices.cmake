# SPDX-License-Identifier: BSD-3-Clause
# Gives the conjugate-gradient example files that it must refuse, each with its reason.

function(expect_refusal file reason)
  execute_process(COMMAND ${PROGRAM} ${file} RESULT_VARIABLE status ERROR_VARIABLE errors)
  if(status EQUAL 0 OR NOT errors MATCHES "${reason}")
    message(FATAL_ERROR "Expected \"${reason}\", but the status is ${status}, with:\n${errors}")
  endif()
endfunction()

function(expect_refusal_of kind lines reason)
  file(WRITE bad.mtx "%%MatrixMarket matrix ${kind}\n% A comment\n${lines}")
  expect_refusal(bad.mtx "${reason}")
endfunction()

set(general "coordinate real general")
expect_refusal(missing.mtx "missing.mtx cannot be opened")
expect_refusal(${CMAKE_CURRENT_LIST_FILE} "is not a Matrix Market file")
expect_refusal_of("coordinate complex hermitian" "1 1 1\n1 1 1 0\n" "is not a real or integer matrix")
expect_refusal_of(${general} "1 2 2\n1 1 1\n1 2 1\n" "does not declare a square matrix")
expect_refusal_of(${general} "2 2 3\n1 1 1\n2 2 1\n" "missing or bad entry, number 3")
expect_refusal_of(${general} "2 2 2\n1 1 1\n2 3 1\n" "missing or bad entry, number 2")
expect_refusal_of(${general} "2 2 3\n1 1 1\n2 2 1\n1 2 1\n" "is not symmetric")
expect_refusal_of(${general} "1 1 1\n1 1 1.5D+03\n" "missing or bad entry, number 1")
expect_refusal_of(${general} "2 2 2\n1 1 1\n2 2 0\n" "a diagonal entry is not positive")
expect_refusal_of("coordinate real symmetric" "2 2 3\n1 1 1\n2 1 3\n2 2 2\n" "the matrix is not positive definite")
