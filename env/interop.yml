# Paimon's own readers. The jars are named in tests/interop/java/pom.xml.
channels: [conda-forge, nodefaults]
dependencies:
  - openjdk=17
  - maven=3.9.16
  - python=3.12.15
  - pip
  - pip:
      - pypaimon==2.1.0
