# SPDX-License-Identifier: BSD-3-Clause
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  stage:
    name: ${{ matrix.stage }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: debian:12
      # The MPIs need more shared memory than a container's default.
      options: --shm-size=2g
    strategy:
      fail-fast: false
      matrix:
        stage: [tests, gpu_compilers, sanitizers, lint, package]
    steps:
      - name: Install what the checkout and the set-up need
        run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run the stage
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run ${{ matrix.stage }}
      - if: matrix.stage == 'package'
        uses: actions/upload-artifact@v4
        with:
          name: manual
          path: build/ci-package/manual
