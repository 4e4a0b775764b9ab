# Compilers, libraries and the test runner.
channels: [conda-forge, nodefaults]
dependencies:
  - gcc=14.4.0
  - gxx=14.4.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - pkg-config=0.29.2
  - libarrow=25.0.0
  - libparquet=25.0.0
  - orc=2.3.1
  - croaring=4.7.0
  - libduckdb=1.5.1
  - mariadb-connector-c=3.4.8
  - jansson=2.15.0
  - zstd=1.5.7
  - snappy=1.2.2
  - zlib=1.3.2
  - pcre2=10.47
  - openssl=3.6.5
  - libedit=3.1.20260512
  - tmux=3.6a
  - cmocka=2.0.1
  - tzdata=2026c
  - python=3.12.15
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - pymysql=1.2.0
  - cryptography=50.0.2
