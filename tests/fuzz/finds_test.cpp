#include "fuzz/targets.h"
#include "support/case.h"
#include "support/catch.h"
#include "support/repository.h"

namespace pipelint::testing {
namespace {

TEST_CASE("what the fuzzer has found does no harm") {
  const std::vector<std::string> finds = repository_files("fixtures/fuzz", "");
  REQUIRE_FALSE(finds.empty());
  for (const std::string& path : finds) {
    INFO(path);
    const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
    CHECK_NOTHROW(fuzz_targets().at(name.substr(0, name.find('-')))(read_repository_file(path)));
  }
}

TEST_CASE("the two YAML readers agree on every case") {
  for (const Case& sample : load_cases()) {
    for (const auto& [path, text] : sample.files) {
      INFO(sample.name << ": " << path);
      if (path.ends_with("ml")) CHECK_NOTHROW(fuzz_targets().at("yaml")(text));
    }
  }
}

}  // namespace
}  // namespace pipelint::testing
