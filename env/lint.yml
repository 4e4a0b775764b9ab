channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=21.1.8
  - clang=21.1.8
  - ruff=0.16.9
  - shellcheck=0.11.0
  - mypy=2.3.0
