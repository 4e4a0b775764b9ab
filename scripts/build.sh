#!/usr/bin/env bash
# Configures a build directory if need be, and builds targets in it. The directory's name picks the
# sanitizers: asan (address and undefined behaviour), tsan (threads), fuzz (as asan, by clang,
# with what libFuzzer needs), or none.
#
#   scripts/build.sh DIRECTORY [TARGET]...
set -euo pipefail

cd -P "$(dirname "${BASH_SOURCE[0]}")/.."
directory=$1
shift
prefix=$(scripts/env.sh build)
export PATH=$prefix/bin:$PATH

# Checkouts share compiled objects, in a cache beside the environments.
export CCACHE_DIR=${CCACHE_DIR:-${prefix%/envs/*}/ccache}
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD} CCACHE_NOHASHDIR=1
export CMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER:-$prefix/bin/ccache}
export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER:-$prefix/bin/ccache}

compilers=("$prefix/bin/gcc" "$prefix/bin/g++") flags=''
case $directory in
*fuzz)
    clang=$(scripts/env.sh fuzz)/bin/clang target=x86_64-conda-linux-gnu
    compilers=("$clang" "$clang++")
    flags="--no-default-config --target=$target --gcc-toolchain=$prefix"
    flags+=" --sysroot=$prefix/$target/sysroot -isystem $prefix/include"
    settings=(-DCMAKE_BUILD_TYPE=Fuzz "-DSILT_SANITIZE=address,undefined,fuzzer-no-link"
        "-DCMAKE_EXE_LINKER_FLAGS=-L$prefix/lib -Wl,-rpath,$prefix/lib")
    ;;
*asan) settings=(-DCMAKE_BUILD_TYPE=Debug "-DSILT_SANITIZE=address,undefined") ;;
*tsan) settings=(-DCMAKE_BUILD_TYPE=Debug -DSILT_SANITIZE=thread) ;;
*) settings=(-DCMAKE_BUILD_TYPE=RelWithDebInfo) ;;
esac

if [ ! -f "$directory/build.ninja" ] || ! grep -qF "$prefix" "$directory/CMakeCache.txt" ||
    ! grep -q COMPILER_LAUNCHER "$directory/CMakeCache.txt"; then
    CC=${compilers[0]} CXX=${compilers[1]} CFLAGS=$flags CXXFLAGS=$flags LDFLAGS='' \
        cmake --fresh -S . -B "$directory" -G Ninja --log-level=WARNING \
        "-DCMAKE_PREFIX_PATH=$prefix" "${settings[@]}" >/dev/null
fi
[ $# -eq 0 ] || cmake --build "$directory" --parallel "${JOBS:-$(nproc)}" --target "$@"
