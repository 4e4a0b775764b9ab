# Bundles and checks the console. Its libraries are pinned in console/package-lock.json.
channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=26.10.0
