#include "policy/load.h"

#include <fmt/core.h>

#include <map>

#include "base/embedded.h"
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/check.h"
#include "policy/parse.h"
#include "workspace/settings_parser.h"

namespace pipelint::policy {
namespace {

[[noreturn]] void fail_at_setting(Inputs& inputs, Span setting, std::string_view message) {
  const SourcePtr file = inputs.read(setting.file.path());
  throw error_at(file ? *file : SourceFile{setting.file}, setting.begin, message);
}

SourcePtr shipped_file(Inputs& inputs, const Located<std::string>& setting) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.name.starts_with("rules/policies/")) continue;
    names.push_back(std::string(kShippedPolicyPrefix).append(paths::stem(file.name)));
    if (names.back() == setting.value) return decode_source(setting.value, std::string(file.text));
  }
  fail_at_setting(inputs, setting.span,
                  fmt::format("unknown policies `{}`; there are {}", setting.value, quoted_list(names)));
}

std::vector<SourcePtr> files_of(Inputs& inputs, const Located<std::string>& setting) {
  if (setting.value.starts_with(kShippedPolicyPrefix)) return {shipped_file(inputs, setting)};
  if (SourcePtr file = inputs.read(setting.value)) return {std::move(file)};
  std::vector<SourcePtr> files;
  for (const std::string& path : inputs.files_under(setting.value)) {
    if (paths::has_extension(path, ".yml") || paths::has_extension(path, ".yaml"))
      files.push_back(inputs.read(path));
  }
  std::erase(files, nullptr);
  if (files.empty())
    fail_at_setting(inputs, setting.span, fmt::format("there is no policy file at `{}`", setting.value));
  return files;
}

rules::Rule as_rule(ParsedPolicy parsed) {
  const auto shared = std::make_shared<const Policy>(std::move(parsed.policy));
  std::string manual = fmt::format("# {}\n\n{}\n\n## Definition\n\n```yaml title=\"{}\"\n{}\n```\n",
                                   shared->name, shared->description, parsed.name.file.path(), parsed.text);
  return {shared->name,
          std::move(manual),
          {.workspace = [shared](const rules::Context& context, Findings& findings) {
            check(*shared, context.pipeline(), findings);
          }}};
}

}  // namespace

std::vector<rules::Rule> load_policies(Inputs& inputs, const Settings& settings) {
  std::vector<rules::Rule> rules;
  std::map<std::string, Span> defined;
  for (const Located<std::string>& setting : settings.policies) {
    for (const SourcePtr& file : files_of(inputs, setting)) {
      for (ParsedPolicy& parsed : parse_policies(file)) {
        const auto [first, is_new] = defined.emplace(parsed.policy.name, parsed.name);
        if (first->second != parsed.name) {
          throw error_at(
              *file, parsed.name.begin,
              fmt::format("`{}` is defined in {} already", first->first, first->second.file.path()));
        }
        if (is_new) rules.push_back(as_rule(std::move(parsed)));
      }
    }
  }
  return rules;
}

}  // namespace pipelint::policy
