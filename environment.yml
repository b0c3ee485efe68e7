# Everything that builds conform, with no root:
#   conda env create -f environment.yml && conda activate conform && scripts/conform run
name: conform
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc
  - gxx
  - cmake
  - ninja
  - ccache
  - cli11
  - dlpack
  - fmt
  - libboost-devel
  - libhwy
  - nlohmann_json
  - tbb-devel
  - xxhash
  - yaml-cpp
  - zlib
  # For Python backends and `pip install .`
  - python
  - ml_dtypes
  - nanobind
  - numpy
  - pip
  - scikit-build-core
