#include "engine/edits.h"
#include "lsp/actions/suppress.h"
#include "lsp/actions/workspace_edit.h"
#include "lsp/navigation/call_text.h"
#include "lsp/protocol/position.h"
#include "lsp/protocol/uri.h"
#include "support/catch.h"
#include "workspace/jinja_tags.h"

namespace pipelint::lsp {
namespace {

// A text in which `|` marks an offset.
struct Marked {
  explicit Marked(std::string marked) : offset(marked.find('|')), text(std::move(marked.erase(offset, 1))) {}

  size_t offset;
  std::string text;
};

TEST_CASE("file URIs become paths and back") {
  CHECK(uri_to_path("file:///a%20b/%c3%A9%2Bx.sql") == "/a b/é+x.sql");
  CHECK(uri_to_path("file://localhost/a/./b/../c/") == "/a/c");
  CHECK(uri_to_path("FILE:/a/100%.sql") == "/a/100%.sql");
  for (const char* other : {"untitled:a", "git:///a", "file://host/a", "file:///a%00b", "file://", ""})
    CHECK_FALSE(uri_to_path(other));
  CHECK(path_to_uri("/a b/é#.sql") == "file:///a%20b/%C3%A9%23.sql");
}

TEST_CASE("on Windows a URI names a drive or a share, however the client spells it") {
  const auto path = [](std::string_view uri) { return uri_to_path(uri, platform::PathStyle::Windows); };
  CHECK(path("file:///c%3A/a%20b/%C3%A9.sql") == "/c:/a b/é.sql");
  for (const char* uri :
       {"file:///C:/a/b", "file:/C:/a/b/", "file://C:/a/b", "file:///C:%5Ca%5Cb", "file://localhost/C:/a/b"})
    CHECK(path(uri) == "/C:/a/b");
  CHECK(path("file:///C:") == "/C:");
  CHECK(path("file://wsl%24/Ubuntu/a") == "/UNC/wsl$/Ubuntu/a");
  CHECK(path("file:////host/share/a") == "/UNC/host/share/a");
  for (const char* other : {"file:///home/a", "file:///", "untitled:a"}) CHECK_FALSE(path(other));
  CHECK(path_to_uri("/c:/a b", platform::PathStyle::Windows) == "file:///c%3A/a%20b");
  CHECK(path_to_uri("/UNC/host/share/a", platform::PathStyle::Windows) == "file://host/share/a");
  CHECK(path_to_uri("/UNC/host/share/a", platform::PathStyle::Posix) == "file:///UNC/host/share/a");
}

TEST_CASE("a position that is out of range or inside a character is clamped") {
  const std::string_view text = "a🙂b\r\nc\rd\n";
  CHECK(offset_at(text, {0, 3}, PositionEncoding::Utf16) == 5);
  CHECK(offset_at(text, {0, 2}, PositionEncoding::Utf16) == 1);
  CHECK(offset_at(text, {0, 3}, PositionEncoding::Utf8) == 1);
  CHECK(offset_at(text, {0, 99}, PositionEncoding::Utf16) == 6);
  CHECK(offset_at(text, {2, 0}, PositionEncoding::Utf16) == 10);
  CHECK(offset_at(text, {99, 0}, PositionEncoding::Utf16) == text.size());
}

TEST_CASE("JSON keeps what a buffer may hold") {
  CHECK(parse_json(R"("\ud83d\ude42 \ud83d \ude42 \\ud83d")")->text == "🙂 \ufffd \ufffd \\ud83d");
  CHECK(parse_json("\"a\xff\"")->text == "a\ufffd");
  const std::string text = R"({"a":[1,-2.5,null,true],"b":{"c":"\n"}})";
  CHECK(to_text(*parse_json(text)) == text);
  CHECK_FALSE(parse_json("\"\\"));
}

TEST_CASE("the Jinja tag around an offset") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"a {{ b| }} c", "{{ b }}"},
      {"a {{ b }}| c", ""},
      {"a |{{ b }} c", ""},
      {"{{ f('{{ this }}', {'a': {'b': 1}}, |x) }} c", "{{ f('{{ this }}', {'a': {'b': 1}}, x) }}"},
      {"{# {{ #} a| {% b %}", ""},
      {"{% if a|", "{% if a"},
  };
  for (const auto& [marked, tag] : rows) {
    const Marked input(marked);
    const SourcePtr file = decode_source("a.sql", input.text);
    CHECK(file->slice(jinja_tag_at(*file, input.offset)) == tag);
  }
}

TEST_CASE("a call is read from the text around the cursor") {
  const Marked input("{{ ref('a') }} {{ ref ( \"p\", 'b|c' , v = 2, ) }}");
  const auto call = call_at(input.text, input.offset);
  REQUIRE(call);
  CHECK(call->arguments.at(1).value == "bc");
  CHECK(call->arguments.at(2).keyword == "v");
  for (const char* marked : {"ref('a') x|", "my_ref('|a')", "ref('|a' ~ b)", "|"}) {
    const Marked other(marked);
    CHECK_FALSE(call_at(other.text, other.offset));
  }
}

std::string suppressed(std::string_view path, const std::string& marked) {
  const Marked input(marked);
  const SourcePtr file = decode_source(path, input.text);
  const auto edit = suppress_at(file, file->span(input.offset, input.offset), "r");
  return edit ? apply_edits(input.text, {*edit}) : "refused";
}

TEST_CASE("a suppression goes where a comment changes nothing else") {
  CHECK(suppressed("a.sql", "a\n  |b\n") == "a\n  -- pipelint: ignore[r]\n  b\n");
  CHECK(suppressed("a.sql", "{{ f(\n|x) }}") == "-- pipelint: ignore[r]\n{{ f(\nx) }}");
  CHECK(suppressed("a.sql", "a\n{{- |x }}") == "a\n{# pipelint: ignore[r] #}\n{{- x }}");
  CHECK(suppressed("a.sql", "-- it's\n|b") == "-- it's\n-- pipelint: ignore[r]\nb");
  CHECK(suppressed("a.yml", "a:\n  - |b\n") == "a:\n  # pipelint: ignore[r]\n  - b\n");
  CHECK(suppressed("a.py", "'''a''' # it's\nf(\n  |x)") ==
        "'''a''' # it's\nf(\n  # pipelint: ignore[r]\n  x)");
  CHECK(suppressed("a.sql", "select 'a\n|b'") == "refused");
  CHECK(suppressed("a.yml", "a: >\n  b\n  |c\n") == "refused");
  CHECK(suppressed("a.py", "a = \"\"\"\n|b\"\"\"") == "refused");
  CHECK(suppressed("a.py", "a = \\\n  |b") == "refused");
  CHECK(suppressed("a.json", "{|}") == "refused");
}

TEST_CASE("a file's suppression leaves a #! line first") {
  const SourcePtr file = decode_source("a.py", "#!/bin/python\nx = 1\n");
  CHECK(apply_edits(file->text, {*suppress_in_file(*file, "r")}) ==
        "#!/bin/python\n# pipelint: ignore-file[r]\nx = 1\n");
}

TEST_CASE("one edit turns any text into any other") {
  const std::vector<std::string> texts = {"", "a", "a\n", "a\na\n", "a\né\nb\n", "a\nè\nb\n", "\n\n", "b\na"};
  for (const std::string& before : texts) {
    for (const std::string& after : texts)
      CHECK(apply_edits(before, {edit_towards(*decode_source("a", before), after)}) == after);
  }
  CHECK(edit_towards(*decode_source("a", "a\né\nb\n"), "a\nè\nb\n").text == "è");
}

}  // namespace
}  // namespace pipelint::lsp
