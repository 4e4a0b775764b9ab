channels: [conda-forge, nodefaults]
dependencies:
  - mysql-server=8.0.33
  - mysql-client=8.0.33
