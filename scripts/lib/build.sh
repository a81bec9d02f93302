# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# What the scripts share: finding or providing the dependencies, configuring, and starting ranks.
#
#   Kokkos_ROOT          a Kokkos install to use; otherwise Debian's is unpacked
#   KokkosKernels_ROOT   a Kokkos Kernels that was built on it, which switches that part on
#   SUMAC_DEBIAN_KOKKOS  which of Debian's: 5 (OpenMP, the default) or 4 (4.5, Serial, Kokkos Kernels)
#   SUMAC_CONDA_OPEN_MPI set to use conda-forge's Open MPI, in place of the system's MPI
#   SUMAC_BUILD_DIR      where to build
#   SUMAC_JOBS           compilers to run at once

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=$root/.deps
jobs=${SUMAC_JOBS:-$(getconf _NPROCESSORS_ONLN)}
cmake_arguments=()
# What `build` builds; all, if this is empty.
targets=()

say() { printf '== %s\n' "$*" >&2; }
die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# shellcheck source=scripts/lib/debian.sh
source "$root/scripts/lib/debian.sh"

explain_requirements() {
  die "$1. Set-up is automatic only on Debian 12. Here, install:
  - a C++20 compiler (GCC 12 or later) and CMake 3.22 or later
  - Kokkos 4.5 or later, and set Kokkos_ROOT to its install prefix
  - an MPI 3 library, with mpicxx and mpiexec on PATH
  - for scripts/test: git, and Catch2 3, with Catch2_ROOT set if CMake does not find it
  - for scripts/benchmark: Google Benchmark and Python 3.9 or later"
}

need_toolchain() {
  if on_debian_12; then
    install_system_packages g++ cmake ninja-build
    command -v mpicxx >/dev/null || install_system_packages mpich libmpich-dev
  fi
  command -v cmake >/dev/null || explain_requirements "cmake is missing"
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  if [[ -n ${SUMAC_CONDA_OPEN_MPI:-} ]]; then use_conda_open_mpi; fi
}

# from_conda_forge <folder> <package>...
from_conda_forge() {
  command -v micromamba >/dev/null || die "installing ${*:2} needs micromamba"
  rmdir "$1"
  micromamba create -y -q -c conda-forge -p "$@"
}

# Debian's would replace MPICH as the system's mpicxx and mpiexec.
fill_open_mpi() { from_conda_forge "$1" 'openmpi>=5'; }

use_conda_open_mpi() {
  provide open-mpi fill_open_mpi
  export OMPI_CXX=g++ OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm
  cmake_arguments+=("-DMPI_CXX_COMPILER=$deps/open-mpi/bin/mpicxx"
    "-DMPIEXEC_EXECUTABLE=$deps/open-mpi/bin/mpiexec")
}

# use_compiler_of <KokkosConfigCommon.cmake>: unless CXX is set, or CMake compiles the GPU's language.
use_compiler_of() {
  [[ -z ${CXX:-} ]] && ! grep -qsiE 'set\(Kokkos_COMPILE_LANGUAGE.*(CUDA|HIP)' "$1" || return 0
  if [[ $kokkos_gpu == CUDA && -x $Kokkos_ROOT/bin/nvcc_wrapper ]]; then
    export CXX=$Kokkos_ROOT/bin/nvcc_wrapper
  elif [[ $kokkos_gpu == HIP || $kokkos_gpu == SYCL ]]; then
    CXX=$(sed -n 's/^set(Kokkos_CXX_COMPILER "\(.*\)")$/\1/Ip' "$1")
    [[ -x $CXX ]] || die "Kokkos was built with '$CXX', which is not here; set CXX to its $kokkos_gpu compiler"
    export CXX
  fi
}

# Sets $kokkos_name, which keeps apart the build folders of different installs, and $kokkos_gpu,
# which is CUDA, HIP, SYCL or empty.
need_kokkos() {
  kokkos_gpu=
  if [[ -n ${Kokkos_ROOT:-} ]]; then
    local config
    config=$(find -L "$Kokkos_ROOT" -maxdepth 6 -name KokkosConfig.cmake -print -quit 2>/dev/null || true)
    [[ -n $config ]] || die "Kokkos_ROOT is $Kokkos_ROOT, which has no KokkosConfig.cmake; name an install prefix"
    Kokkos_ROOT=$(cd "$Kokkos_ROOT" && pwd)
    kokkos_name=kokkos-$(printf %s "$Kokkos_ROOT" | cksum | cut -d' ' -f1)
    config=${config%/*}/KokkosConfigCommon.cmake
    kokkos_gpu=$(sed -nE 's/^set\(Kokkos_DEVICES.*(CUDA|HIP|SYCL).*/\1/Ip' "$config" 2>/dev/null || true)
    use_compiler_of "$config"
  else
    on_debian_12 || explain_requirements "Kokkos_ROOT is not set"
    kokkos_name=kokkos${SUMAC_DEBIAN_KOKKOS:-5}
    [[ $kokkos_name == kokkos[45] ]] || die "SUMAC_DEBIAN_KOKKOS is $SUMAC_DEBIAN_KOKKOS; set it to 4 or 5"
    provide "$kokkos_name" "fill_$kokkos_name"
    if [[ $kokkos_name == kokkos4 ]]; then
      install_system_packages libblas-dev liblapack-dev
      cmake_arguments+=(-DSumac_ENABLE_KokkosKernels=ON "-DKokkosKernels_ROOT=$deps/kokkos4/usr")
    fi
    provide runtime fill_runtime
    Kokkos_ROOT=$deps/$kokkos_name/usr
    cmake_arguments+=(--toolchain "$deps/runtime/toolchain.cmake")
  fi
  cmake_arguments+=("-DKokkos_ROOT=$Kokkos_ROOT")
  if [[ -n ${KokkosKernels_ROOT:-} ]]; then cmake_arguments+=(-DSumac_ENABLE_KokkosKernels=ON); fi
}

need_catch2() {
  if [[ -z ${Catch2_ROOT:-} ]] && on_debian_12; then
    provide catch2 fill_catch2
    cmake_arguments+=("-DCatch2_ROOT=$deps/catch2")
  fi
}

# build <purpose> <CMake argument>...: configures and builds, and sets $build_dir.
build() {
  build_dir=${SUMAC_BUILD_DIR:-$root/build/$1-$kokkos_name}
  shift
  say "Building in $build_dir"
  if ! cmake -S "$root" -B "$build_dir" --log-level=WARNING "${cmake_arguments[@]}" "$@"; then
    on_debian_12 || explain_requirements "CMake could not configure the build"
    exit 1
  fi
  cmake --build "$build_dir" --parallel "$jobs" --target "${targets[@]:-all}"
}

# run_tests <argument of ctest>...
run_tests() {
  ctest --test-dir "$build_dir" --output-on-failure --no-tests=error --parallel "$jobs" "$@"
}

# Prints the launcher of the MPI that the build found.
mpi_launcher() {
  sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build_dir/CMakeCache.txt"
}

if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
