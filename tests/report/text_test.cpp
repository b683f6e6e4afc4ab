#include "report/diff.h"
#include "report/excerpt.h"
#include "report/markdown_text.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace pipelint::report {
namespace {

std::string excerpt_of(const Finding& finding, const testing::Files& files) {
  const Analysis analysis = load_workspace({testing::tree_of(files)});
  Places places(analysis);
  return render_excerpt(finding, places, {"/w", "/w"}, {}).text;
}

TEST_CASE("an excerpt shows each file's places in order, underlined by display width") {
  const FileId a("a.sql");
  const Finding finding{.span = {a, 12, 15},
                        .label = "here",
                        .related = {{{FileId("b.yml"), 0, 1}, "there"}, {{a, 0, 1}, "first"}}};
  CHECK(excerpt_of(finding, {{"a.sql", "a\nb\nc\nd\n\t表key\n"}, {"b.yml", "x"}}) ==
        " --> a.sql:5:3\n"
        "  |\n"
        "1 | a\n"
        "  | - first\n"
        "...\n"
        "5 |     表key\n"
        "  |       ^^^ here\n"
        "  |\n"
        " --> b.yml:1:1\n"
        "  |\n"
        "1 | x\n"
        "  | - there\n"
        "  |\n");
}

TEST_CASE("a very long line is cut around the place") {
  const std::string line = std::string(5000, 'a') + "key" + std::string(5000, 'b');
  const std::string text = excerpt_of({.span = {FileId("a.sql"), 5000, 5003}}, {{"a.sql", line}});
  CHECK(text.size() < 300);
  CHECK(text.find("key") - text.find("1 |") == text.find("^^^") - text.rfind("  |", text.find("^^^")));
}

TEST_CASE("a diff has hunks with context, and marks a missing last line end") {
  CHECK(render_diff("f", {"1\n2\n3\n4\n5\n6\n7\n8\n9", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n"}) ==
        "--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n"
        "@@ -6,4 +7,4 @@\n 6\n 7\n 8\n-9\n\\ No newline at end of file\n+9\n");
  CHECK(render_diff("f", {std::nullopt, "a\n"}) == "--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\n");
}

TEST_CASE("Markdown keeps prose plain and puts the rest in code") {
  CHECK(markdown_message("add not_null to `a|b`, then ask @all.") ==
        "add `not_null` to `a¦b`, then ask `@all.`");
}

}  // namespace
}  // namespace pipelint::report
