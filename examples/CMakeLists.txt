sumac_add_program(plan_report SOURCES plan_report.cpp LINK Sumac::sumac)
if(Sumac_ENABLE_TESTS)
  add_test(NAME Sumac.example.plan_report COMMAND plan_report)
endif()

if(NOT Sumac_ENABLE_MPI)
  message(STATUS "Sumac: the advection-diffusion example needs MPI, and is skipped")
  return()
endif()

sumac_add_program(advection_diffusion SOURCES advection_diffusion.cpp LINK Sumac::mpi)

if(Sumac_ENABLE_TESTS)
  foreach(ranks 1 2 3)
    sumac_add_mpi_test(Sumac.example.advection_diffusion.${ranks} ${ranks} advection_diffusion 50 20)
  endforeach()

  # The example prints gpu_support(), and so shows how the environment variable is read.
  foreach(value_and_output "off;SUMAC_GPU_AWARE_MPI is off" "yes;set it to auto, on or off")
    list(POP_FRONT value_and_output value output)
    set(test Sumac.example.gpu_aware.${value})
    sumac_add_mpi_test(${test} 1 advection_diffusion 8 1)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT SUMAC_GPU_AWARE_MPI=${value})
    set_property(TEST ${test} PROPERTY PASS_REGULAR_EXPRESSION ${output})
  endforeach()
endif()
