# Finds the system libraries, and names every missing one in a single message.

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(re2 QUIET IMPORTED_TARGET re2)
  pkg_check_modules(yaml_cpp QUIET IMPORTED_TARGET yaml-cpp)
endif()
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_program(NPM npm)

set(missing_debian "")
set(missing_other "")
macro(require found debian other)
  if(NOT ${found})
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_other " ${other}")
  endif()
endmacro()
require(PKG_CONFIG_FOUND pkg-config pkg-config)
require(fmt_FOUND libfmt-dev fmt)
require(nlohmann_json_FOUND nlohmann-json3-dev nlohmann-json)
require(re2_FOUND libre2-dev re2)
require(yaml_cpp_FOUND libyaml-cpp-dev yaml-cpp)
require(TOMLPLUSPLUS_INCLUDE_DIR libtomlplusplus-dev tomlplusplus)
require(CLI11_INCLUDE_DIR libcli11-dev cli11)
require(XXHASH_INCLUDE_DIR libxxhash-dev xxhash)
require(NPM npm npm)
if(missing_debian)
  message(FATAL_ERROR
    " pipelint needs packages that are not installed.\n"
    "   Debian or Ubuntu: sudo apt-get install --no-install-recommends${missing_debian}\n"
    "   Other systems, with development headers:${missing_other}")
endif()

add_library(pipelint_libraries INTERFACE)
target_include_directories(pipelint_libraries SYSTEM INTERFACE
  ${TOMLPLUSPLUS_INCLUDE_DIR} ${CLI11_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(pipelint_libraries INTERFACE
  fmt::fmt nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::yaml_cpp Threads::Threads)

# It replaces malloc, which makes a run about a tenth quicker. A sanitizer brings its own.
find_library(JEMALLOC jemalloc)
if(JEMALLOC AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT PIPELINT_SANITIZE)
  set(ALLOCATOR ${JEMALLOC})
endif()
