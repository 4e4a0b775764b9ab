# Real Flink, which tools/flink runs. The JDK compiles its small driver.
channels: [conda-forge, nodefaults]
dependencies:
  - apache-flink-libraries=2.2.0
  - openjdk=17
  - python=3.12.15
