cmake_minimum_required(VERSION 3.25)
project(silt VERSION 0.1.0 LANGUAGES C CXX)

set(SILT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g -ftree-vectorize")
set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "-O2 -g1 -ftree-vectorize -DNDEBUG")
set(CMAKE_C_FLAGS_DEBUG "-O1 -g")
set(CMAKE_CXX_FLAGS_DEBUG "-O1 -g1 -DNDEBUG")
set(CMAKE_C_FLAGS_FUZZ "-O1 -g1")
set(CMAKE_CXX_FLAGS_FUZZ "-O1 -g1 -DNDEBUG")

if(SILT_SANITIZE)
  add_compile_options(-fsanitize=${SILT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SILT_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET jansson libzstd zlib libpcre2-8 libcrypto libssl
  libcurl expat)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(HTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_library(GSSAPI gssapi_krb5 REQUIRED)
find_library(SNAPPY snappy REQUIRED)
find_library(ICONV iconv REQUIRED)
find_library(ARROW arrow REQUIRED)
find_library(PARQUET parquet REQUIRED)
find_library(ORC orc REQUIRED)
find_library(ROARING roaring REQUIRED)
find_library(MARIADB mariadb PATH_SUFFIXES mariadb REQUIRED)
find_path(MARIADB_INCLUDE mysql.h PATH_SUFFIXES mariadb REQUIRED)

# What is opened at run time is in lib/silt, here as in an installation: see src/base/paths.h.
find_library(DUCKDB duckdb REQUIRED)
find_path(ZONEINFO UTC PATH_SUFFIXES share/zoneinfo PATHS /usr REQUIRED)
cmake_path(GET MARIADB PARENT_PATH MARIADB_DIR)
find_path(MARIADB_PLUGINS caching_sha2_password.so HINTS ${MARIADB_DIR}
  PATH_SUFFIXES plugin mariadb/plugin libmariadb3/plugin REQUIRED)
set(PRIVATE_DIR ${CMAKE_BINARY_DIR}/lib/silt)
file(MAKE_DIRECTORY ${PRIVATE_DIR})
file(CREATE_LINK ${DUCKDB} ${PRIVATE_DIR}/libduckdb.so SYMBOLIC)
file(CREATE_LINK ${ZONEINFO} ${PRIVATE_DIR}/zoneinfo SYMBOLIC)
file(CREATE_LINK ${MARIADB_PLUGINS} ${PRIVATE_DIR}/mariadb SYMBOLIC)

set(WARNINGS -Wall -Wextra -Wconversion -Wshadow -Werror)
if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  set(WARNINGS -w) # they are GCC's to give
endif()

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS src/*.c src/*.cc)
file(GLOB_RECURSE CLI_SOURCES CONFIGURE_DEPENDS src/server/*.c src/cli/*.c)
file(GLOB LIBRARY_SOURCES CONFIGURE_DEPENDS src/api/library/*.c)
list(REMOVE_ITEM CORE_SOURCES ${CLI_SOURCES} ${LIBRARY_SOURCES})

add_library(silt_core STATIC ${CORE_SOURCES})
target_include_directories(silt_core PUBLIC src)
target_include_directories(silt_core SYSTEM PUBLIC ${MARIADB_INCLUDE})
target_compile_definitions(silt_core PUBLIC _GNU_SOURCE SILT_VERSION="${PROJECT_VERSION}")
target_compile_options(silt_core PRIVATE ${WARNINGS})
target_link_libraries(silt_core PUBLIC
  PkgConfig::LIBS ${GSSAPI} ${SNAPPY} ${ICONV} ${PARQUET} ${ARROW} ${ORC} ${ROARING} ${MARIADB}
  Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(silt_core PUBLIC LINKER:--as-needed)

# The console is bundled into files that src/server/console.c embeds.
set(CONSOLE_DIR ${CMAKE_BINARY_DIR}/console)
set(CONSOLE_FILES index.html console.js console.css icon.svg licences.txt)
list(TRANSFORM CONSOLE_FILES PREPEND ${CONSOLE_DIR}/)
file(GLOB_RECURSE CONSOLE_SOURCES CONFIGURE_DEPENDS console/src/* console/static/*)
add_custom_command(OUTPUT ${CONSOLE_FILES}
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/console.sh node bundle.js ${CONSOLE_DIR}
  DEPENDS ${CONSOLE_SOURCES} console/bundle.js console/package-lock.json console/tsconfig.json
  COMMENT "Bundling the console" VERBATIM)
set_source_files_properties(src/server/console.c PROPERTIES
  OBJECT_DEPENDS "${CONSOLE_FILES}" COMPILE_DEFINITIONS SILT_CONSOLE_DIR="${CONSOLE_DIR}")

add_executable(silt ${CLI_SOURCES})
target_compile_options(silt PRIVATE ${WARNINGS})
target_link_libraries(silt PRIVATE silt_core PkgConfig::EDIT PkgConfig::HTTPD)

# The whole archive is linked so that an internal name that clashes with a public one is an error.
set(EXPORTS ${PROJECT_SOURCE_DIR}/src/api/library/exports.map)
add_library(libsilt SHARED ${LIBRARY_SOURCES})
target_include_directories(libsilt PUBLIC include)
target_compile_options(libsilt PRIVATE ${WARNINGS})
target_link_libraries(libsilt PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,silt_core>)
# Arithmetic on _BitInt comes from libgcc.a, as the libgcc_s of a user's compiler may lack it.
target_link_libraries(libsilt PRIVATE gcc)
target_link_options(libsilt PRIVATE LINKER:--version-script=${EXPORTS},--no-undefined,-z,nodelete)
set_target_properties(libsilt PROPERTIES
  OUTPUT_NAME silt
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  BUILD_RPATH $ORIGIN
  LINK_DEPENDS ${EXPORTS}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
configure_file(src/api/library/silt.pc.in lib/pkgconfig/silt.pc @ONLY)

# A program that any compiler links with build/lib has to get these, not older ones of the system's.
cmake_path(GET ARROW PARENT_PATH RUNTIME)
foreach(needed ${MARIADB}.3 ${RUNTIME}/libstdc++.so ${RUNTIME}/libstdc++.so.6 ${RUNTIME}/libgcc_s.so.1)
  cmake_path(GET needed FILENAME name)
  file(CREATE_LINK ${needed} ${CMAKE_BINARY_DIR}/lib/${name} SYMBOLIC)
endforeach()

# Each tests/unit/test_NAME.c is a program; the folder's other files are shared helpers.
enable_testing()
file(GLOB UNIT_TESTS CONFIGURE_DEPENDS tests/unit/test_*.c)
file(GLOB UNIT_HELPERS CONFIGURE_DEPENDS tests/unit/*.c)
list(FILTER UNIT_HELPERS EXCLUDE REGEX "/test_[^/]*$")
add_library(unit_helpers STATIC EXCLUDE_FROM_ALL ${UNIT_HELPERS})
target_link_libraries(unit_helpers PUBLIC silt_core PkgConfig::CMOCKA)
target_compile_definitions(unit_helpers PUBLIC SILT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_executable(feed_table EXCLUDE_FROM_ALL tests/drivers/feed_table.c)
target_link_libraries(feed_table PRIVATE silt_core)
# Preloaded before a sanitizer's runtime, so they cannot use one.
foreach(name faulty_disk faulty_time fork_server)
  add_library(${name} MODULE EXCLUDE_FROM_ALL tests/drivers/${name}.c)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE ${WARNINGS} -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
endforeach()
add_custom_target(unit_tests DEPENDS feed_table faulty_disk faulty_time fork_server)
foreach(source ${UNIT_TESTS})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE unit_helpers)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The same for tests/library, whose programs see only the public header and the shared library.
file(GLOB LIBRARY_TESTS CONFIGURE_DEPENDS tests/library/test_*.c)
foreach(source ${LIBRARY_TESTS})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source} tests/library/support.c)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_options(${name} PRIVATE LINKER:-rpath-link,${CMAKE_BINARY_DIR}/lib)
  target_link_libraries(${name} PRIVATE libsilt PkgConfig::CMOCKA Threads::Threads)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The fuzz targets are one program, with a plain main for ctest, or with libFuzzer's in build/fuzz.
file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS tests/fuzz/*.c)
list(FILTER FUZZ_SOURCES EXCLUDE REGEX "/(replay|search)\\.c$")
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${FUZZ_SOURCES})
target_link_libraries(fuzz_targets PUBLIC silt_core)
foreach(call mysql_connect mysql_is_mariadb mysql_query mysql_receive mysql_send feed_put)
  target_link_options(fuzz_targets PUBLIC LINKER:--wrap=silt_${call}) # see tests/fuzz/stand_in.h
endforeach()
add_executable(fuzz_search EXCLUDE_FROM_ALL tests/fuzz/search.c)
target_link_libraries(fuzz_search PRIVATE fuzz_targets -fsanitize=fuzzer)
add_executable(fuzz_replay EXCLUDE_FROM_ALL tests/fuzz/replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
target_compile_definitions(fuzz_replay PRIVATE SILT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(unit_tests fuzz_replay)
file(GLOB FUZZ_SEEDS CONFIGURE_DEPENDS tests/fuzz/seeds/[a-z]*)
foreach(seeds ${FUZZ_SEEDS})
  cmake_path(GET seeds FILENAME name)
  add_test(NAME fuzz_${name} COMMAND fuzz_replay ${name})
endforeach()

# Tests compile the examples as a user would. This gives the linters their flags.
file(GLOB_RECURSE EXAMPLES CONFIGURE_DEPENDS examples/*.c)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${EXAMPLES})
target_link_libraries(examples PRIVATE libsilt)

# Each tools/bench/NAME.c is a program of the benchmark.
add_custom_target(bench_programs)
file(GLOB BENCH_SOURCES CONFIGURE_DEPENDS tools/bench/*.c)
foreach(source ${BENCH_SOURCES})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(bench_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(bench_${name} PRIVATE ${WARNINGS})
  add_dependencies(bench_programs bench_${name})
endforeach()
target_link_libraries(bench_lake PRIVATE libsilt)
target_link_options(bench_lake PRIVATE LINKER:-rpath-link,${CMAKE_BINARY_DIR}/lib)
target_link_libraries(bench_commits PRIVATE silt_core)
