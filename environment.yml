# All that building ksweep takes, without root. docs/install.md has the commands.
name: ksweep
channels:
  - conda-forge
dependencies:
  - cmake
  - ninja
  - gxx 11.*
  - gcc 11.*
  - libboost-devel
  - libsqlite
  - sqlite
  - fmt
  - nlohmann_json
  - tomlplusplus
  - xxhash
  - zlib
  - libarchive
  - catch2
  # For charts as PDF and PNG.
  - librsvg
  # Add openmpi for ranks, cuda-cupti-dev for the cupti timer, and libcublas-dev for that variant.
  # Leave these out for a build without CUDA.
  - cuda-version 12.8
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
