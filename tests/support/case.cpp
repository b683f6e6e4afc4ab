#include "support/case.h"

#include <cstdlib>
#include <stdexcept>

#include "base/text.h"
#include "support/repository.h"

namespace pipelint::testing {
namespace {

void apply_arguments(std::string_view line, Request& request) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() != 2 || !is_one_of(words[0], {"--select", "--ignore"})) {
    throw std::runtime_error("an `args` line is --select or --ignore with its rules");
  }
  std::vector<std::string>& names = words[0] == "--select" ? request.select.emplace() : request.ignore;
  for (const std::string_view name : split(words[1], ',')) names.emplace_back(name);
}

}  // namespace

std::vector<std::string> Case::values(const std::string& key) const {
  std::vector<std::string> found;
  for (auto [entry, last] = header.equal_range(key); entry != last; ++entry) found.push_back(entry->second);
  return found;
}

void Case::add_file(std::string_view path, std::string text) {
  Files& group = path.starts_with("base:") ? base_files : path.starts_with("fixed:") ? fixed_files : files;
  group[std::string(&group == &files ? path : path.substr(path.find(':') + 1))] = std::move(text);
}

Request Case::request() const {
  Request request{tree_of(files)};
  for (const std::string& line : values("args")) apply_arguments(line, request);
  if (base_files.empty() && !header.contains("added")) return request;
  Files base = base_files;
  base.insert(files.begin(), files.end());
  for (const std::string& path : values("added")) base.erase(path);
  request.base = tree_of(base);
  return request;
}

bool is_chosen(std::string_view name) {
  const char* wanted = std::getenv("CASES");
  return wanted == nullptr || contains(name, wanted);
}

Case parse_case(const std::string& name, std::string_view text) {
  Case sample{name};
  std::optional<std::string> path;
  std::string body;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (line.starts_with("-- ") && line.ends_with(" --\n") && line.size() > 7) {
      if (path) sample.add_file(*path, body);
      path = line.substr(3, line.size() - 7);
      body.clear();
    } else if (path) {
      body += line;
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      sample.header.emplace(line.substr(0, colon), trim(line.substr(colon + 1)));
    }
  }
  if (path) sample.add_file(*path, body);
  return sample;
}

std::vector<Case> load_cases() {
  std::vector<Case> cases;
  for (const std::string& path : repository_files("fixtures/cases", ".txtar")) {
    if (is_chosen(path)) cases.push_back(parse_case(path, read_repository_file(path)));
  }
  return cases;
}

}  // namespace pipelint::testing
