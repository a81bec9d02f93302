# SPDX-License-Identifier: BSD-3-Clause

import re
from pathlib import Path

from spack.package import (
    Executable,
    conflicts,
    depends_on,
    install_test_root,
    install_tree,
    license,
    requires,
    run_after,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

# Sumac has no public address, so the package builds the checkout or unpacked archive that holds it.
SOURCES = Path(__file__).resolve().parents[5]
(VERSION,) = re.findall(r"project\(Sumac VERSION (\S+)", (SOURCES / "CMakeLists.txt").read_text())


class Sumac(CMakePackage, CudaPackage, ROCmPackage):
    """Header-only reductions for Kokkos applications, from thread to MPI rank."""

    has_code = False
    test_requires_compiler = True
    root_cmakelists_dir = str(SOURCES)

    license("BSD-3-Clause")
    version(VERSION)

    variant("mpi", default=True, description="Reductions across MPI ranks")
    variant("kokkos_kernels", default=False, description="BLAS and CrsMatrix reductions")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type=("build", "test"))
    depends_on("kokkos@4.5:")
    depends_on("mpi@3:", when="+mpi")
    depends_on("kokkos-kernels@4.5:", when="+kokkos_kernels")

    for backend in ("cuda", "rocm"):
        depends_on(f"kokkos+{backend}", when=f"+{backend}")
        conflicts("^kokkos cxxstd=17", when=f"+{backend}", msg="Sumac needs C++20 or later")
        depends_on(f"kokkos~{backend}", when=f"~{backend}")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")
    depends_on("cuda@12.2:", when="+cuda")
    depends_on("cmake@3.25.2:", type="build", when="^kokkos+cmake_lang")

    # Kokkos's own recipe finds this out only when it installs.
    requires(
        "^kokkos+wrapper",
        "^kokkos+cmake_lang",
        "%clang ^kokkos %clang",
        "%cce ^kokkos %cce",
        policy="any_of",
        when="+cuda",
        msg="CUDA needs kokkos+wrapper, kokkos+cmake_lang, or Clang for both Kokkos and Sumac",
    )
    conflicts("+cuda", when="+rocm")
    conflicts("cuda_arch=none", when="+cuda", msg="Kokkos needs a cuda_arch")
    conflicts("amdgpu_target=none", when="+rocm", msg="Kokkos needs an amdgpu_target")

    def compiler_args(self) -> "list[str]":
        if self.spec.satisfies("^kokkos+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["kokkos"].package.kokkos_cxx)]
        if self.spec.satisfies("+rocm") and not self.spec.satisfies("^kokkos+cmake_lang"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> "list[str]":
        return [
            self.define_from_variant("Sumac_ENABLE_MPI", "mpi"),
            self.define_from_variant("Sumac_ENABLE_KokkosKernels", "kokkos_kernels"),
            *self.compiler_args(),
        ]

    @run_after("install")
    def keep_smoke_test(self) -> None:
        install_tree(str(SOURCES / "unit_test/consumer"), str(Path(install_test_root(self), "use")))

    def test_reduction(self) -> None:
        """Builds a program against the install, and runs a reduction."""
        source = Path(self.test_suite.current_test_cache_dir, "use")
        cmake = self.spec["cmake"].command
        # Spack sets no CXX for a test, so CMake would take the system's compiler.
        compiler = self.compiler_args() or [self.define("CMAKE_CXX_COMPILER", self["cxx"].cxx)]
        cmake("-S", str(source), "-B", "build", f"-DWHERE={self.prefix}", *compiler)
        cmake("--build", "build")
        Executable("build/consumer")()
