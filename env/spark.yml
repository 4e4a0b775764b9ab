# Real Spark, which tools/spark runs. Paimon's connector is named in tools/spark/pom.xml.
channels: [conda-forge, nodefaults]
dependencies:
  - pyspark=4.0.1
  - openjdk=17
  - python=3.12.15
