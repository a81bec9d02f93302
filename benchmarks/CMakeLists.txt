# SPDX-License-Identifier: BSD-3-Clause

find_package(benchmark REQUIRED)

# A short loop that straddles two cache lines can lose half its speed, on either side of a row.
set(host_flags -march=native -falign-loops=64)

set(rows application_rows.cpp axis_rows.cpp segment_rows.cpp bin_rows.cpp scan_rows.cpp narrow_rows.cpp
  costly_scan_rows.cpp nested_rows.cpp scatter_rows.cpp group_rows.cpp parity_rows.cpp)
if(sumac_host_only)
  list(APPEND rows host_rows.cpp)
else()
  list(APPEND rows gpu_rows.cpp accuracy_rows.cpp value_rows.cpp failure_rows.cpp)
endif()
if(Kokkos_ENABLE_CUDA)
  list(APPEND rows key_rows.cpp graph_row.cpp)
endif()

sumac_add_program(sumac_benchmarks SOURCES main.cpp LINK Sumac::sumac benchmark::benchmark)
target_sources(sumac_benchmarks PRIVATE ${rows})
sumac_compile_as_kokkos(sumac_benchmarks)
if(sumac_host_only)
  target_compile_options(sumac_benchmarks PRIVATE ${host_flags})
endif()

if(Kokkos_ENABLE_CUDA)
  list(REMOVE_ITEM rows graph_row.cpp)
  sumac_add_program(sumac_benchmarks_portable SOURCES main.cpp ${rows} LINK Sumac::sumac benchmark::benchmark)
  target_compile_definitions(sumac_benchmarks_portable PRIVATE SUMAC_USE_PORTABLE_BACKEND)

  sumac_add_program(sumac_sweep SOURCES sweep_main.cpp LINK Sumac::sumac benchmark::benchmark)
  foreach(element float double)
    foreach(group RANGE 3)
      set(part sumac_sweep_${element}_${group})
      add_library(${part} OBJECT sweep_group.cpp)
      target_compile_definitions(${part} PRIVATE SWEEP_ELEMENT=${element} SWEEP_GROUP=${group})
      target_link_libraries(${part} PRIVATE Sumac::sumac benchmark::benchmark)
      sumac_compile_as_kokkos(${part})
      target_link_libraries(sumac_sweep PRIVATE ${part})
    endforeach()
  endforeach()
endif()

if(Sumac_ENABLE_KokkosKernels)
  sumac_add_program(sumac_benchmarks_kokkos_kernels SOURCES main.cpp blas_rows.cpp sparse_rows.cpp
    LINK Sumac::kokkos_kernels benchmark::benchmark)
  target_compile_definitions(sumac_benchmarks_kokkos_kernels PRIVATE SUMAC_BENCHMARK_KOKKOS_KERNELS)
  if(sumac_host_only)
    target_compile_options(sumac_benchmarks_kokkos_kernels PRIVATE ${host_flags})
  endif()
endif()

if(Sumac_ENABLE_MPI)
  sumac_add_program(sumac_benchmarks_mpi SOURCES mpi_rows.cpp LINK Sumac::mpi benchmark::benchmark)
  sumac_add_program(sumac_benchmarks_simulation SOURCES simulation_row.cpp LINK Sumac::mpi benchmark::benchmark)
  if(sumac_host_only)
    target_compile_options(sumac_benchmarks_simulation PRIVATE ${host_flags})
  endif()
endif()

# report.py touches these copies and times their builds.
foreach(library kokkos sumac)
  configure_file(compile_time/one_reduction.cpp one_reduction_${library}.cpp COPYONLY)
  add_library(one_reduction_${library} OBJECT EXCLUDE_FROM_ALL
    ${CMAKE_CURRENT_BINARY_DIR}/one_reduction_${library}.cpp)
  target_link_libraries(one_reduction_${library} PRIVATE Sumac::sumac)
  set_target_properties(one_reduction_${library} PROPERTIES CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
  sumac_compile_as_kokkos(one_reduction_${library})
endforeach()
target_compile_definitions(one_reduction_sumac PRIVATE WITH_SUMAC)
