# A shell to test completion in.
channels: [conda-forge, nodefaults]
dependencies:
  - zsh=5.9
