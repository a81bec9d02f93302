# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# What the scripts share that compile device code without a GPU. Debian's Kokkos has the headers of
# every back end, so switching one on in a copy of them is enough to compile, though not to link.

# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

on_debian_12 || die "this needs Debian 12; elsewhere, use scripts/check-gpu"
need_toolchain
need_catch2
provide kokkos5 fill_kokkos5
cd "$root" || exit

mapfile -t includes < <(mpicxx -show | grep -o -- '-I[^ ]*')
includes+=(-Isrc -isystem "${Catch2_ROOT:-$deps/catch2}/include")

# headers_with_backend <folder> <BACKEND> <Backend> <macro after KOKKOS_>...
headers_with_backend() {
  cp -r "$deps/kokkos5/usr/include/kokkos/." "$1"
  printf '#define KOKKOS_%s\n' "ENABLE_$2" "${@:4}" >>"$1/KokkosCore_config.h"
  echo "#include <decl/Kokkos_Declare_$2.hpp>" >>"$1/KokkosCore_Config_DeclareBackend.hpp"
  echo "#include <fwd/Kokkos_Fwd_$2.hpp>" >>"$1/KokkosCore_Config_FwdBackend.hpp"
  echo "#include <setup/Kokkos_Setup_$3.hpp>" >>"$1/KokkosCore_Config_SetupBackend.hpp"
  echo "#define DESUL_ATOMICS_ENABLE_$2" >>"$1/desul/atomics/Config.hpp"
}
