# Everything that building kernscope needs, with no root; docs/install.md has the commands.
# What is built here runs on glibc 2.28 and later.
name: kernscope
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_linux-64=12
  - sysroot_linux-64=2.28
  - cmake>=3.22
  - ninja
  - ccache
  - pkg-config
  - patchelf
  - python=3.12
  - pip
  - scikit-build-core
  - wheel
  - cli11=2.3
  - elfutils
  - fmt=9
  - libboost-headers
  - libsqlite=3.50
  - rapidjson
  - simdjson=3
  - tsl_robin_map
  - utfcpp=3
  - zlib
  - qt6-main=6.8
  - libgl-devel
  - font-ttf-dejavu-sans-mono # It has DejaVuSans.ttf too.
  - openjdk=17
  - pip:
      - nvidia-cuda-crt==13.0.*
      - nvidia-cuda-cupti==13.0.*
      - nvidia-cuda-runtime==13.0.*
      - nvidia-nvtx==13.0.*
