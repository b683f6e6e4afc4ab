#include <map>

#include "base/text.h"
#include "support/catch.h"
#include "support/repository.h"

namespace pipelint::testing {
namespace {

// The table of docs/architecture.md, from the bottom up.
const std::map<std::string, int, std::less<>> kLevels = {
    {"platform", 0},  {"base", 1},      {"workspace", 2}, {"lang", 3},     {"airflow", 4}, {"dbt", 4},
    {"warehouse", 4}, {"contracts", 4}, {"tickets", 4},   {"pipeline", 5}, {"rules", 6},   {"policy", 7},
    {"engine", 8},    {"report", 9},    {"lsp", 10},      {"cli", 11},
};

bool may_include(std::string_view from, std::string_view to) {
  const auto own = kLevels.find(from);
  const auto other = kLevels.find(to);
  return own != kLevels.end() && other != kLevels.end() && (from == to || other->second < own->second);
}

std::string_view first_name(std::string_view path) { return path.substr(0, path.find('/')); }

TEST_CASE("a layer may include only itself and those below") {
  CHECK(may_include("dbt", "lang"));
  CHECK_FALSE(may_include("lang", "dbt"));
  CHECK_FALSE(may_include("dbt", "airflow"));
  CHECK_FALSE(may_include("dbt", ".."));
}

TEST_CASE("includes point down the layers") {
  size_t includes = 0;
  for (const std::string_view top : {"src", "rules"}) {
    for (const std::string& path : repository_files(top, "")) {
      if (!path.ends_with(".h") && !path.ends_with(".cpp")) continue;
      const std::string text = read_repository_file(path);
      const std::string_view layer = top == "src" ? first_name(std::string_view(path).substr(4)) : top;
      for (const std::string_view line : split(text, '\n')) {
        if (!line.starts_with("#include \"")) continue;
        INFO(path << ": " << line);
        CHECK(may_include(layer, first_name(split(line, '"')[1])));
        ++includes;
      }
    }
  }
  CHECK(includes > 100);
}

// Only src/platform may include a C header, or one of C++'s that is a door to the system.
bool is_portable_header(std::string_view name) {
  if (is_one_of(first_name(name),
                {"CLI", "fmt", "nlohmann", "re2", "toml++", "tree_sitter", "xxhash.h", "yaml-cpp"}))
    return true;
  return !contains(name, ".") &&
         !is_one_of(name, {"cerrno", "csignal", "cstdio", "ctime", "filesystem", "fstream", "iostream"});
}

// What standard headers offer too.
bool calls_the_system(std::string_view line) {
  return contains(line, "getenv(") || contains(line, "setenv(") || contains(line, "realpath(") ||
         contains(line, "std::system(") || contains(line, "\"/proc/") || contains(line, "/system.h\"");
}

TEST_CASE("only src/platform calls the operating system") {
  CHECK(is_portable_header("vector"));
  CHECK(is_portable_header("fmt/core.h"));
  CHECK_FALSE(is_portable_header("unistd.h"));
  CHECK_FALSE(is_portable_header("sys/stat.h"));
  CHECK_FALSE(is_portable_header("csignal"));
  for (const std::string_view top : {"src", "rules"}) {
    for (const std::string& path : repository_files(top, "")) {
      const bool is_header = path.ends_with(".h");
      if (!is_header && !path.ends_with(".cpp")) continue;
      // Its other headers are what the rest of the program sees.
      if (path.starts_with("src/platform/") && (!is_header || path.ends_with("/system.h"))) continue;
      const std::string text = read_repository_file(path);
      for (const std::string_view line : split(text, '\n')) {
        const bool is_library = line.starts_with("#include <");
        if (is_library ? !is_portable_header(split(split(line, '<')[1], '>')[0]) : calls_the_system(line))
          FAIL_CHECK(path << ": " << line);
      }
    }
  }
}

// A comment of some words, and then `#pragma once`.
bool opens_with_comment(std::string_view header) {
  size_t words = 0;
  for (const std::string_view line : split(header, '\n')) {
    if (!line.starts_with("// ")) return words >= 3 && line == "#pragma once";
    words += split(line, ' ').size() - 1;
  }
  return false;
}

TEST_CASE("each header opens with what it is for") {
  CHECK(opens_with_comment("// Parses policy files.\n#pragma once\n"));
  CHECK_FALSE(opens_with_comment("#pragma once\n// Parses policy files.\n"));
  CHECK_FALSE(opens_with_comment("// parse.h\n#pragma once\n"));
  for (const std::string_view top : {"src", "rules", "tests"}) {
    const std::vector<std::string> headers = repository_files(top, ".h");
    CHECK_FALSE(headers.empty());
    for (const std::string& path : headers) {
      INFO(path << " needs a comment above `#pragma once`");
      CHECK(opens_with_comment(read_repository_file(path)));
    }
  }
}

}  // namespace
}  // namespace pipelint::testing
