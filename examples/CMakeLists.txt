# SPDX-License-Identifier: BSD-3-Clause

sumac_add_program(plan_report SOURCES plan_report.cpp LINK Sumac::sumac)
if(Sumac_ENABLE_TESTS)
  add_test(NAME Sumac.example.plan_report COMMAND plan_report)
endif()

if(NOT Sumac_ENABLE_MPI)
  message(STATUS "Sumac: the other examples need MPI, and are skipped")
  return()
endif()

sumac_add_program(advection_diffusion SOURCES advection_diffusion.cpp LINK Sumac::mpi)
sumac_add_program(beam SOURCES beam.cpp LINK Sumac::mpi)
sumac_add_program(mesh_diagnostics SOURCES mesh_diagnostics.cpp LINK Sumac::mpi)
sumac_add_program(two_stream SOURCES two_stream.cpp LINK Sumac::mpi)
# Compilers fuse different multiplications and additions for different processors.
target_compile_options(two_stream PRIVATE -ffp-contract=off $<$<STREQUAL:${Kokkos_CXX_COMPILER_ID},NVIDIA>:--fmad=false>
  $<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise -ffp-contract=off>)

if(Sumac_ENABLE_KokkosKernels)
  sumac_add_program(conjugate_gradient SOURCES conjugate_gradient.cpp LINK Sumac::kokkos_kernels)
endif()

# The test's name is the program's, and then any further argument.
function(sumac_add_example_test program arguments from expected)
  add_test(NAME Sumac.example.${program}${ARGN} COMMAND ${CMAKE_COMMAND}
    "-DLAUNCHER=${MPIEXEC_EXECUTABLE};${MPIEXEC_PREFLAGS};${MPIEXEC_NUMPROC_FLAG}"
    "-DPROGRAM=$<TARGET_FILE:${program}>;${arguments}" "-DRANKS=${rank_counts}"
    "-DFROM=${from}" "-DEXPECTED=${expected}" "-DREFERENCE=${CMAKE_CURRENT_SOURCE_DIR}/${program}${ARGN}.expected"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/same_output.cmake)
  sumac_set_up_ranks(Sumac.example.${program}${ARGN} 7)
endfunction()

if(Sumac_ENABLE_TESTS)
  set(rank_counts 1 2 3 7)
  sumac_add_example_test(advection_diffusion "50;12" "limiting cell" "first retry, [^\n]*did not converge.*was conserved, with [1-9]")
  sumac_add_example_test(beam 100000 "Charge along z" "are the design")

  set(rank_counts 1 2 3 4)
  sumac_add_example_test(mesh_diagnostics "" "Time step" "tables add up")
  # Only its start on more than two ranks: MPICH polls, so messages are slow where ranks outnumber cores.
  sumac_add_example_test(two_stream "20;12;3;2" "Time" "has the hash" .start)
  set(rank_counts 1 2)
  sumac_add_example_test(two_stream "600;32;4;2" "Time" "in linear theory 0.353: they agree")
  add_test(NAME Sumac.example.two_stream.threads COMMAND two_stream 600 32 4 2)
  file(STRINGS two_stream.expected hash REGEX hash)
  set_tests_properties(Sumac.example.two_stream.threads PROPERTIES
    PASS_REGULAR_EXPRESSION ${hash} PROCESSORS 2 ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
  sumac_add_mpi_test(Sumac.example.two_stream.atomics 2 two_stream --atomics 200 32 4 2)
  set_property(TEST Sumac.example.two_stream.atomics PROPERTY PASS_REGULAR_EXPRESSION "they agree")

  set(rank_counts 1 2 3 4)

  if(Sumac_ENABLE_KokkosKernels)
    set(solved "exact dots: [^\n]*error [0-9.]+e-(0[7-9]|1[0-9]).converged")
    sumac_add_example_test(conjugate_gradient 20 "exact dots" ${solved})
    set(bus ${Sumac_REFERENCE_DATA}/1138_bus.mtx)
    sumac_add_example_test(conjugate_gradient ${bus} "exact dots" ${solved} .1138_bus)
    # MPICH polls, so 16,000 collectives take minutes where ranks outnumber cores.
    set_tests_properties(Sumac.example.conjugate_gradient.1138_bus PROPERTIES TIMEOUT 1500)
    if(NOT EXISTS ${bus})
      set_tests_properties(Sumac.example.conjugate_gradient.1138_bus PROPERTIES DISABLED ON)
    endif()
    add_test(NAME Sumac.example.conjugate_gradient.bad_files COMMAND ${CMAKE_COMMAND}
      "-DPROGRAM=${MPIEXEC_EXECUTABLE};${MPIEXEC_PREFLAGS};${MPIEXEC_NUMPROC_FLAG};2;$<TARGET_FILE:conjugate_gradient>"
      -P ${CMAKE_CURRENT_SOURCE_DIR}/bad_matrices.cmake)
    sumac_set_up_ranks(Sumac.example.conjugate_gradient.bad_files 2)
  endif()

  # The example prints gpu_support(), and so shows how the environment variable is read.
  foreach(value_and_output "off;SUMAC_GPU_AWARE_MPI is off" "yes;set it to auto, on or off")
    list(POP_FRONT value_and_output value output)
    set(test Sumac.example.gpu_aware.${value})
    sumac_add_mpi_test(${test} 1 advection_diffusion 8 1)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT SUMAC_GPU_AWARE_MPI=${value})
    set_property(TEST ${test} PROPERTY PASS_REGULAR_EXPRESSION ${output})
  endforeach()
endif()
