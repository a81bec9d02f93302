# shellcheck shell=bash
# SPDX-License-Identifier: BSD-3-Clause
# Provides dependencies on Debian 12. Its own Kokkos and Catch2 are too old, so those come from
# newer suites and are unpacked into $deps, without root and without changing the system.

: "${deps:?}"

on_debian_12() {
  grep -qs '^ID=debian$' /etc/os-release && grep -qs '^VERSION_ID="12"$' /etc/os-release
}

install_system_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Runs apt-get or apt-cache on the newer suites.
private_apt() {
  local tool=$1 state=$deps/apt
  shift
  "$tool" -qq -oDir::Etc::SourceList="$state/sources.list" -oDir::Etc::SourceParts=/dev/null \
    -oDir::State::Lists="$state/lists" -oDir::Cache="$state/cache" \
    -oAPT::Sandbox::User="$(id -un)" "$@"
}

# Once in a run, since sid drops the files of versions that it has replaced.
update_newer_suites() {
  [[ -z ${suites_updated:-} ]] || return 0
  local mirror=${SUMAC_DEBIAN_MIRROR:-} key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
  if [[ -z $mirror ]]; then
    # shellcheck disable=SC2016 # apt expands the field
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' \
      'Component: main' | sed -n 1p)
  fi
  [[ -n $mirror ]] || die "apt names no Debian mirror; set SUMAC_DEBIAN_MIRROR to one"
  mkdir -p "$deps"/apt/{lists,cache/archives}/partial
  printf '%s\n' "deb $key $mirror sid main" "deb $key $mirror trixie main" \
    "deb-src $key $mirror trixie main" >"$deps/apt/sources.list"
  private_apt apt-get update
  suites_updated=yes
}

# unpack <folder> <suite> <package>...
unpack() {
  local folder=$1 suite=$2 package
  shift 2
  update_newer_suites
  mkdir -p "$folder"
  for package in "$@"; do
    (cd "$folder" && private_apt apt-get download "$package/$suite" &&
      dpkg -x ./*.deb . && rm ./*.deb)
  done
}

# provide <name> <function>: has the function fill $deps/<name>, unless it already has.
provide() {
  local folder=$deps/$1
  [[ ! -e $folder/complete ]] || return 0
  say "Unpacking $1 into $folder"
  rm -rf "$folder"
  mkdir -p "$folder"
  "$2" "$folder"
  touch "$folder/complete"
}

# unpack_with_libraries <folder> <development package of sid>
unpack_with_libraries() {
  local needed
  update_newer_suites
  mapfile -t needed < <(private_apt apt-cache depends "$2/sid" | sed -n 's/^ *Depends: //p')
  unpack "$1" sid "$2" "${needed[@]}"
}

fill_kokkos5() {
  unpack_with_libraries "$1" libkokkos-dev
  local package=("$1"/usr/lib/*/cmake/Kokkos) library
  # The package's CMake targets hard-code /usr, and name two empty libraries that it lacks.
  # shellcheck disable=SC2016 # CMake expands the variable
  sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "${package[0]}/KokkosTargets.cmake"
  for library in algorithms simd; do ar rc "${package[0]}/../../libkokkos$library.a"; done
}

fill_kokkos4() {
  unpack_with_libraries "$1" libtrilinos-kokkos-dev
  unpack_with_libraries "$1" libtrilinos-kokkos-kernels-dev
}

# Those libraries need a newer glibc than Debian 12's, so programs are linked to load this one.
fill_runtime() {
  unpack "$1" trixie libc6 libstdc++6 libgcc-s1 libgomp1
  local loader=("$1"/usr/lib/*/ld-linux*.so.*)
  cat >"$1/toolchain.cmake" <<EOF
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-Wl,--dynamic-linker=${loader[0]}\" \"-Wl,-rpath,${loader[0]%/*}\" -Wl,--disable-new-dtags -Wl,--allow-shlib-undefined")
EOF
}

fill_catch2() {
  update_newer_suites
  mkdir "$1/source"
  (cd "$1/source" && private_apt apt-get source --download-only catch2/trixie >/dev/null &&
    tar xf ./*.orig.tar.* --strip-components=1)
  # CXX may be a GPU compiler, which Catch2 does not need.
  cmake -S "$1/source" -B "$1/source/build" -G Ninja -DCMAKE_CXX_COMPILER=g++ \
    -DCMAKE_CXX_STANDARD=20 -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=64 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCATCH_INSTALL_DOCS=OFF -DCMAKE_INSTALL_PREFIX="$1" >/dev/null
  cmake --build "$1/source/build" --target install >/dev/null
  rm -r "$1/source"
}
