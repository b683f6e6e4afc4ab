find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC pipelint_core Catch2::Catch2)
# Test code gains nothing from optimisation, and Catch2's macros make it slow to compile.
target_compile_options(test_support PUBLIC -O0)
set_source_files_properties(support/repository.cpp PROPERTIES
  COMPILE_DEFINITIONS PIPELINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program for each folder: tests/lang/sql becomes build/tests/test_lang_sql.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(test_file IN LISTS test_files)
  cmake_path(GET test_file PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER test_${folder} program)
  if(NOT TARGET ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE test_support)
    add_test(NAME ${folder} COMMAND ${program})
  endif()
  target_sources(${program} PRIVATE ${test_file})
endforeach()

target_sources(test_fuzz PRIVATE fuzz/targets.cpp)
if(PIPELINT_SANITIZE STREQUAL "address")
  # This runtime has no main(), so that ours can run it on a worker's stack.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
    OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_library(FUZZER_RUNTIME REQUIRED HINTS ${runtime_folder} ${runtime_folder}/../linux
    NAMES clang_rt.fuzzer_no_main clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR})
  add_executable(fuzz fuzz/main.cpp fuzz/targets.cpp)
  target_link_libraries(fuzz PRIVATE test_support ${FUZZER_RUNTIME})
endif()
