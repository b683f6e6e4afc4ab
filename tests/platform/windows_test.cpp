// What the Windows port does with text alone, so that it is tested on every system.
#include "base/path.h"
#include "platform/command_line.h"
#include "platform/native_path.h"
#include "support/catch.h"

namespace pipelint::platform {
namespace {

constexpr PathStyle kWindows = PathStyle::Windows;

TEST_CASE("an absolute Windows path starts with a slash, and any other stays relative") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {R"(C:\a\é.sql)", "/C:/a/é.sql"},
      {"c:/a", "/c:/a"},
      {R"(\\?\C:\a)", "/C:/a"},
      {R"(\\host\share\a)", "/UNC/host/share/a"},
      {R"(\\?\UNC\host\share)", "/UNC/host/share"},
      {R"(.\a\b)", "./a/b"},
      {"C:a", "C:a"},
      {"C:", "C:"},
      {"/a/b", R"(\a/b)"},
      {"", ""},
  };
  for (const auto& [native, ours] : rows) {
    CHECK(from_native(native, kWindows) == ours);
    CHECK(from_native(native, PathStyle::Posix) == native);
  }
}

TEST_CASE("users and git are given a path that Windows knows") {
  CHECK(to_native("/C:/a/b", kWindows) == "C:/a/b");
  CHECK(to_native("/C:", kWindows) == "C:/");
  CHECK(to_native("/UNC/host/share/a", kWindows) == "//host/share/a");
  CHECK(to_native("a/b", kWindows) == "a/b");
  CHECK(to_native("/C:/a", PathStyle::Posix) == "/C:/a");
}

TEST_CASE("the way up from a drive ends, and finds nothing above it") {
  CHECK(paths::parent(paths::parent(from_native(R"(C:\a)", kWindows))) == "/");
  CHECK(paths::join("/C:/repo", from_native("D:/main/.git", kWindows)) == "/D:/main/.git");
  for (const char* above : {"/", "/.git", "/UNC", "/UNC/.git", "/pipelint.toml"})
    CHECK_FALSE(to_extended(above));
}

TEST_CASE("no relative path leads to another drive or share") {
  CHECK(share_drive("/c:/a", "/C:/b", kWindows));
  CHECK_FALSE(share_drive("/C:/a", "/D:/a", kWindows));
  CHECK_FALSE(share_drive("/UNC/host/a/x", "/UNC/host/b/x", kWindows));
  CHECK(share_drive("/C:/a", "/D:/a", PathStyle::Posix));
}

TEST_CASE("the system gets a literal path, in which a name cannot lead elsewhere") {
  CHECK(to_extended("/C:/a/./b//../nul./") == R"(\\?\C:\a\nul.)");
  CHECK(to_extended("/C:") == R"(\\?\C:\)");
  CHECK(to_extended("/UNC/host/share/../../a") == R"(\\?\UNC\host\share\a)");
  CHECK_FALSE(to_extended(R"(/C:/repo/..\secret)"));
  CHECK_FALSE(to_extended("/C:/repo/a.sql:stream"));
}

TEST_CASE("each argument is one word of the command line") {
  CHECK(windows_command_line({"git", "", "a b", "HEAD^{commit}"}) == R"("git" "" "a b" "HEAD^{commit}")");
  const std::string expected = R"("a\b" "a\\" "a\"b" "a\\\"b")";
  CHECK(windows_command_line({"a\\b", "a\\", "a\"b", "a\\\"b"}) == expected);
}

}  // namespace
}  // namespace pipelint::platform
