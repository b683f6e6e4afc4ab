cmake_minimum_required(VERSION 3.22)
project(pipelint VERSION 0.1.0 LANGUAGES C CXX)

option(PIPELINT_TESTS "Build the tests" OFF)
option(PIPELINT_WERROR "Treat compiler warnings as errors" OFF)
option(PIPELINT_UNITY "Compile each folder as one file, which is three times as quick" ON)
set(PIPELINT_SANITIZE "" CACHE STRING "With Clang: `address` (ASan, UBSan and the fuzzer) or `thread`")
set(PIPELINT_SOURCES "" CACHE PATH "Build the libraries from the sources in this folder, as `make wheels` does")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(tools/cmake/Sanitizers.cmake)
if(PIPELINT_SOURCES)
  include(tools/cmake/BundledLibraries.cmake)
else()
  include(tools/cmake/Libraries.cmake)
endif()
include(tools/cmake/Packages.cmake)
add_subdirectory(grammars)
include(tools/cmake/Generated.cmake)

add_library(pipelint_warnings INTERFACE)
target_compile_options(pipelint_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
  # GCC 12 reports these inside std::string, std::optional and std::variant when it optimises.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # Clang reports this inside libstdc++ 12's std::stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  $<$<BOOL:${PIPELINT_WERROR}>:-Werror>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp rules/*.cpp)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/cli/main.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/src/platform/posix/")
else()
  list(FILTER sources EXCLUDE REGEX "/src/platform/windows/")
endif()
add_library(pipelint_core STATIC ${sources} ${generated_sources})
target_include_directories(pipelint_core PUBLIC src .)
target_link_libraries(pipelint_core PUBLIC pipelint_libraries grammars pipelint_warnings
  $<$<PLATFORM_ID:Darwin>:iconv>)
set_target_properties(pipelint_core PROPERTIES UNITY_BUILD ${PIPELINT_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE path)
  cmake_path(GET path PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

add_executable(pipelint src/cli/main.cpp)
target_link_libraries(pipelint PRIVATE pipelint_core ${ALLOCATOR})
if(SKBUILD)
  install(TARGETS pipelint DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS pipelint)
endif()

if(PIPELINT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
