# The tree-sitter runtime and grammars, built from the source in their makers' npm packages.
# (The grammar's PyPI source archive lacks its scanner.)

fetch_package(runtime tree-sitter@0.25.1
  07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
fetch_package(python tree-sitter-python@0.25.0
  63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096)
fetch_package(hcl @tree-sitter-grammars/tree-sitter-hcl@1.2.0
  6aa2c0b5e17788fdd238c00c7d18c755771c474c05b6073b17a3cac18881d417)

set(runtime ${CMAKE_CURRENT_BINARY_DIR}/runtime/package/vendor/tree-sitter/lib)
set(python ${CMAKE_CURRENT_BINARY_DIR}/python/package/src)
set(hcl ${CMAKE_CURRENT_BINARY_DIR}/hcl/package/src)
add_library(grammars STATIC ${runtime}/src/lib.c ${python}/parser.c ${python}/scanner.c
  ${hcl}/parser.c ${hcl}/scanner.c)
set_source_files_properties(${runtime}/src/lib.c PROPERTIES INCLUDE_DIRECTORIES ${runtime}/src)
target_include_directories(grammars SYSTEM PUBLIC ${runtime}/include)
target_compile_options(grammars PRIVATE -O2 -w)
