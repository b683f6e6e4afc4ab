#include "base/limits.h"
#include "lang/python/evaluation.h"
#include "support/catch.h"
#include "support/repository.h"

namespace pipelint::python::testing {
namespace {

using pipelint::testing::Files;

// `=== name` opens a program with its main.py, `--- path` another of its files, and each `>>> ` line is
// one line that it must log.
struct Program {
  std::string name;
  Files files;
  std::vector<std::string> expected;
};

std::vector<Program> read_programs(std::string_view text) {
  std::vector<Program> programs;
  std::string* file = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("=== ")) {
      programs.push_back({std::string(line.substr(4))});
      file = &programs.back().files["main.py"];
      *file = "from harness import show, origin, probe, signature, Widget\n";
    } else if (line.starts_with("--- ")) {
      file = &programs.back().files[std::string(line.substr(4))];
    } else if (line.starts_with(">>> ")) {
      programs.back().expected.emplace_back(line.substr(4));
    } else if (file != nullptr) {
      file->append(line).append("\n");
    }
  }
  return programs;
}

TEST_CASE("programs log what their files say") {
  const std::vector<std::string> paths =
      pipelint::testing::repository_files("tests/lang/python/programs", ".txt");
  REQUIRE(paths.size() >= 2);
  for (const std::string& path : paths) {
    for (const Program& program : read_programs(pipelint::testing::read_repository_file(path))) {
      INFO(path << ": " << program.name);
      CHECK(evaluate(program.files) == join(program.expected, "\n"));
    }
  }
}

TEST_CASE("a long chain of imports is cut off visibly") {
  Files files = {{"main.py", "from harness import show\nimport m0\nshow(1)"}};
  for (int i = 0; i < 150; ++i) files[fmt::format("m{}.py", i)] = fmt::format("import m{}", i + 1);
  CHECK(evaluate(files) == "skipped: imports go too deep to follow\n1");
}

TEST_CASE("guards are exact formulas") {
  const Guard a = Guard::condition(0);
  const Guard b = Guard::condition(1);
  CHECK((a | !a).is_always());
  CHECK(a.excludes((!a) & b));
  CHECK_FALSE(a.excludes(b));
  CHECK((a & b).implies(b));
  CHECK_FALSE(b.implies(a & b));
  CHECK(((a & b) | (a & !b)) == a);
  CHECK((!(a & b)) == ((!b) | (!a)));
}

TEST_CASE("nothing is known of a guard that grew too large") {
  Guard all;
  for (uint32_t i = 0; i <= limits::kGuardNodes; ++i) all = all & Guard::condition(i);
  CHECK(all.is_too_large());
  CHECK_FALSE(all.implies(Guard::condition(0)));
  CHECK_FALSE(all.excludes(!all));
}

TEST_CASE("evaluated paths cannot leave the workspace") {
  CHECK(workspace_path("/<workspace>/dags/../a.yml") == "a.yml");
  CHECK(workspace_path("/<workspace>") == "");
  CHECK_FALSE(workspace_path("/<workspace>/../a.yml"));
  CHECK_FALSE(workspace_path("/<workspace>x/a.yml"));
  CHECK_FALSE(workspace_path("a.yml"));
}

}  // namespace
}  // namespace pipelint::python::testing
