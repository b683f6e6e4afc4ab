#include <atomic>
#include <stdexcept>

#include "base/arena.h"
#include "base/glob.h"
#include "base/json_writer.h"
#include "base/line_index.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/source.h"
#include "base/text.h"
#include "support/catch.h"

namespace pipelint {
namespace {

using namespace std::literals;

TEST_CASE("every stored form of a text decodes to the same") {
  const std::vector<std::pair<std::string, Encoding>> forms = {
      {"é\nb", Encoding::Utf8},
      {"é\r\nb", Encoding::Utf8},
      {"é\rb", Encoding::Utf8},
      {"\xef\xbb\xbfé\nb", Encoding::Utf8WithBom},
      {"\xff\xfe\xe9\0\r\0\n\0b\0"s, Encoding::Utf16},
      {"\xfe\xff\0\xe9\0\n\0b"s, Encoding::Utf16},
  };
  for (const auto& [bytes, encoding] : forms) {
    const SourcePtr file = decode_source("a", bytes);
    CHECK(file->text == "é\nb");
    CHECK(file->encoding == encoding);
  }
  CHECK(decode_source("a", "\xff\xfe\x3d\xd8\0\xde"s)->text == "😀");
  CHECK(decode_source("a", "a\0b"s)->problem == "is binary");
}

TEST_CASE("UTF-16 has pairs, and what is broken in any encoding is replaced") {
  CHECK(decode_source("a.sql", "\xff\xfe\x3d\xd8\x42\xde")->text == "🙂");
  CHECK(decode_source("a.sql", "\xfe\xff\xd8\x3d\0b\xde"s)->text == "\ufffdb\ufffd");
  CHECK(decode_source("a.sql", "é\xc3(\xff")->text == "é\ufffd(\ufffd");
}

TEST_CASE("bytes that are not UTF-8 are read as a coding line says, and never guessed") {
  CHECK(decode_source("a.py", "# coding: latin-1\n\xe9")->text.ends_with("\né"));
  CHECK(decode_source("a.py", "# coding: cp1251\n\xe9")->text.ends_with("\nй"));
  CHECK(decode_source("a.py", "# coding: shift_jis\n\x93\xfa\\")->text.ends_with("\n日\\"));
  CHECK(decode_source("a.py", "# coding: martian\n\xe9")->encoding == Encoding::Unknown);
  CHECK(decode_source("a.sql", "# coding: latin-1\n\xe9")->encoding == Encoding::Unknown);
  CHECK(decode_source("a", "é\xe9x\xc0\xaf")->text == "é\uFFFDx\uFFFD\uFFFD");
}

TEST_CASE("positions count lines and code points") {
  const LineIndex lines("a\né😀x\n");
  CHECK(lines.position(0) == Position{1, 1});
  CHECK(lines.position(8) == Position{2, 3});
  CHECK(lines.position(99) == Position{3, 1});
  CHECK(lines.line_text(2) == "é😀x");
  CHECK(lines.line_text(9).empty());
}

TEST_CASE("paths") {
  CHECK(paths::join("a/b", "../c/./d/") == "a/c/d");
  CHECK(paths::leaves_root(paths::join("a", "../../b")));
  CHECK(paths::leaves_root(paths::join("a", "/etc")));
  CHECK(paths::relative("/a/b/c", "/a/d") == "../b/c");
  CHECK(paths::relative("/a", "/a/b") == "..");
  CHECK(paths::relative("/a", "/") == "a");
  CHECK(paths::relative("/a", "/a").empty());
  CHECK_FALSE(paths::is_within("models2/a", "models"));
  CHECK(paths::stem("a/b.c.SQL") == "b.c");
}

TEST_CASE("ignore patterns mean what they mean to git") {
  struct Row {
    const char* patterns;
    const char* path;
    bool ignored;
  };
  const std::vector<Row> rows = {
      {"*.sql", "a/b.sql", true},
      {"/b.sql", "a/b.sql", false},
      {"a/*.sql", "a/b/c.sql", false},
      {"a/**/c", "a/c", true},
      {"a/**/c", "a/x/y/c/d", true},
      {"a/**", "a", false},
      {"**/c", "a/b/c", true},
      {"build/", "build", false},
      {"build/", "x/build/y", true},
      {"*.sql\n!b.sql", "b.sql", false},
      {"a/\n!a/b", "a/b", true},
      {"[a-c]?", "bé", true},
      {"[!a-c]", "b", false},
      {"# a\n\\#b  ", "#b", true},
      {"*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaa", false},
  };
  for (const Row& row : rows) {
    INFO(row.patterns << " on " << row.path);
    CHECK(IgnorePatterns(row.patterns).covers(row.path) == row.ignored);
  }
}

TEST_CASE("suggestions and counts") {
  CHECK(did_you_mean("odrers", {"orders", "borders", "x"}) == "did you mean `orders`?");
  CHECK(did_you_mean("cat", {"car", "cap"}) == "did you mean `cap` or `car`?");
  CHECK_FALSE(did_you_mean("orders", {"payments"}));
  CHECK(count_of(1, "model") == "1 model");
  CHECK(count_of(1234567, "model") == "1,234,567 models");
}

TEST_CASE("the digest of a fingerprint never changes") { CHECK(stable_digest("a") == "af63dc4c8601ec8c"); }

TEST_CASE("JSON holds no control character and no invalid byte") {
  JsonWriter json;
  json.begin_object().key("a").begin_array().end_array().key("b").string("\"\n\x1b\xff").end_object();
  CHECK(json.finish() == "{\n  \"a\": [],\n  \"b\": \"\\\"\\n\\u001b\ufffd\"\n}\n");
}

TEST_CASE("parallel_for runs each index once, nests, and rethrows the first failure") {
  std::atomic<size_t> sum = 0;
  parallel_for(10, [&](size_t outer) { parallel_for(10, [&](size_t inner) { sum += outer * 10 + inner; }); });
  CHECK(sum == 4950);
  const auto fail = [](size_t index) {
    if (index == 3) throw std::range_error("first");
    if (index > 3) throw std::logic_error("later");
  };
  CHECK_THROWS_AS(parallel_for(50, fail), std::range_error);
}

TEST_CASE("an arena destroys what it made") {
  const auto shared = std::make_shared<int>();
  {
    Arena arena;
    for (int count = 0; count < 1000; ++count) arena.make<std::shared_ptr<int>>(shared);
    CHECK(arena.copy_text(std::string(100'000, 'x')).size() == 100'000);
    CHECK(shared.use_count() == 1001);
  }
  CHECK(shared.use_count() == 1);
}

}  // namespace
}  // namespace pipelint
