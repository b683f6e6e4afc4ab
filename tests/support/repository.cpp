#include "support/repository.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace pipelint::testing {

std::vector<std::string> repository_files(std::string_view folder, std::string_view suffix) {
  const std::filesystem::path root(PIPELINT_SOURCE_DIR);
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
    std::string path = entry.path().lexically_relative(root).string();
    if (entry.is_regular_file() && path.ends_with(suffix)) paths.push_back(std::move(path));
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string read_repository_file(std::string_view path) {
  const std::ifstream stream(std::filesystem::path(PIPELINT_SOURCE_DIR) / path, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + std::string(path));
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

}  // namespace pipelint::testing
