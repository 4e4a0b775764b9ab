channels: [conda-forge, nodefaults]
dependencies:
  - mysql-server=9.6.0
  - mysql-client=9.6.0
