# Drives the browser in tests/console, which import it into the same Python of env/build.yml.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12.15
  - pip
  - pip:
      - playwright==1.66.1
