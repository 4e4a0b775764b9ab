channels: [conda-forge, nodefaults]
dependencies:
  - mysql=5.7.20
