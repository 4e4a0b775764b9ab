# The compiler of `make fuzz`, with libFuzzer and the sanitizers.
channels: [conda-forge, nodefaults]
dependencies:
  - clang=21.1.8
  - clangxx=21.1.8
  - compiler-rt=21.1.8
  - llvm-tools=21.1.8
