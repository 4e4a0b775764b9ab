# DuckDB as a peer, at the version of env/build.yml. Its own extension, whose signature it checks,
# has TPC-H's generator and queries.
channels: [conda-forge, nodefaults]
dependencies:
  - duckdb-cli=1.5.1
  - python=3.12.15
  - pip
  - pip:
      - duckdb-extension-tpch==1.5.1
