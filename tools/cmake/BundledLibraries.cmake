# Builds the libraries from the sources that tools/release/sources.py has unpacked into PIPELINT_SOURCES.

set(from ${PIPELINT_SOURCES})
file(GLOB re2_sources ${from}/re2/re2/*.cc)
list(FILTER re2_sources EXCLUDE REGEX "/(filtered_re2|prefilter|prefilter_tree|set)\\.cc$")
file(GLOB yaml_sources ${from}/yaml-cpp/src/*.cpp)
add_library(bundled STATIC ${from}/fmt/src/format.cc ${yaml_sources}
  ${re2_sources} ${from}/re2/util/rune.cc ${from}/re2/util/strutil.cc)
target_include_directories(bundled SYSTEM PUBLIC
  ${from}/fmt/include ${from}/re2 ${from}/yaml-cpp/include ${from}/nlohmann-json/single_include
  ${from}/tomlplusplus/include ${from}/cli11/include ${from}/xxhash)
target_compile_options(bundled PRIVATE -w $<$<PLATFORM_ID:Windows>:-DNOMINMAX>)
# yaml-cpp's sources share standard headers, which are most of their cost, and no names.
set_target_properties(bundled PROPERTIES UNITY_BUILD ${PIPELINT_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${yaml_sources} PROPERTIES UNITY_GROUP yaml)

add_library(pipelint_libraries INTERFACE)
target_link_libraries(pipelint_libraries INTERFACE bundled)

# libc++'s headers take two seconds for each file.
target_precompile_headers(bundled PUBLIC <algorithm> <charconv> <functional> <map> <memory> <mutex> <optional>
  <set> <span> <sstream> <string> <unordered_map> <unordered_set> <vector>)
target_compile_options(bundled PUBLIC "SHELL:-Xclang -fno-pch-timestamp")

# The static C library's malloc, comparisons and searches are slow, so these take their place.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(allocator OBJECT ${from}/mimalloc/src/static.c ${PROJECT_SOURCE_DIR}/src/platform/musl/bytes.c)
  target_include_directories(allocator PRIVATE ${from}/mimalloc/include)
  # As C, its `new` would abort and not throw. Without glibc's macro it would leave out aligned_alloc, from which
  # every exception comes, and then be asked to free another allocator's memory.
  set_source_files_properties(${from}/mimalloc/src/static.c PROPERTIES LANGUAGE CXX)
  target_compile_definitions(allocator PRIVATE MI_MALLOC_OVERRIDE MI_STATIC_LIB NDEBUG __USE_ISOC11=1)
  target_compile_options(allocator PRIVATE -O2 -w -fno-builtin-malloc -fno-builtin-memcmp -fno-builtin-bcmp -fno-builtin-memchr
    -ftls-model=initial-exec)
  set(ALLOCATOR allocator)
endif()
