#include "workspace/exact_names.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "support/catch.h"

namespace pipelint::testing {
namespace {

struct FakeDisk {
  bool ignores_case = true;
  std::vector<std::string> paths{"1", "dags", "dags/Helpers.py", "README.md"};
  size_t listings = 0;

  bool is_same(std::string_view a, std::string_view b) const {
    return ignores_case ? equals_ignoring_case(a, b) : a == b;
  }

  platform::FolderContents list(std::string_view folder) {
    ++listings;
    platform::FolderContents contents;
    for (const std::string& path : paths) {
      if (is_same(paths::parent(path), folder))
        contents.items.push_back({std::string(paths::file_name(path))});
    }
    return contents;
  }

  ExactNames names() {
    return {[this](std::string_view folder) { return list(folder); },
            [this](std::string_view path) {
              return std::ranges::any_of(paths, [&](const std::string& each) { return is_same(each, path); });
            }};
  }
};

TEST_CASE("where case is ignored, each name of a path must be spelt as the disk has it") {
  FakeDisk disk;
  const ExactNames names = disk.names();
  for (const char* path : {"", "dags", "dags/Helpers.py"}) CHECK_FALSE(names.rule_out(path));
  for (const char* path : {"Dags", "dags/helpers.py", "DAGS/Helpers.py"}) CHECK(names.rule_out(path));
}

TEST_CASE("a file that is made later is found, and a missing one costs no listing") {
  FakeDisk disk;
  const ExactNames names = disk.names();
  CHECK(names.rule_out("dags/new.py"));
  const size_t listings = disk.listings;
  CHECK(names.rule_out("dags/other.py"));
  CHECK(disk.listings == listings);
  disk.paths.emplace_back("dags/new.py");
  CHECK_FALSE(names.rule_out("dags/new.py"));
}

TEST_CASE("where case counts, the disk is left to answer") {
  FakeDisk disk{.ignores_case = false};
  disk.paths.emplace_back("DAGS");
  const ExactNames names = disk.names();
  CHECK_FALSE(names.rule_out("dags/helpers.py"));
  CHECK(disk.listings == 1);
}

}  // namespace
}  // namespace pipelint::testing
