// Turns the YAML of a dbt project into values, rendering its Jinja.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"
#include "dbt/render/render.h"
#include "lang/yaml/yaml.h"

namespace pipelint::dbt {

// A unit keyed by the path, so that projects which share a file parse it once. A file that does not
// exist is an empty one without a source.
std::shared_ptr<const yaml::File> read_yaml(Inputs& inputs, const std::string& path);

// As written, with no Jinja rendered.
Value raw_value(const yaml::Node& node);

bool has_jinja(std::string_view text);

// Turns YAML into values as dbt does when it loads a file: it renders each string, and no key.
class ValueReader {
 public:
  // `unit` is as for render_string.
  ValueReader(const RenderContext& context, Inputs* unit) : context_(context), unit_(unit) {}

  Value read(const yaml::Node& node);

  // Hooks and the like are left as they are, since dbt renders them later.
  Value read(const yaml::Entry& entry);

  // A string or a number, with a span that leaves out the quotes; else nothing.
  std::optional<Located<std::string>> read_name(const yaml::Node& node);

  // The same where no environment variable is set, so that each env_var() gives its default.
  std::optional<Located<std::string>> read_default_name(const yaml::Node& node);

  RenderedString render(const yaml::Node& scalar, StringPlace place);

  std::vector<SyntaxError> jinja_errors;
  JinjaFaults faults;

 private:
  const RenderContext& context_;
  Inputs* unit_;
};

inline Located<std::string> key_of(const yaml::Entry& entry) {
  return {std::string(entry.key->text), yaml::content_span(*entry.key)};
}

}  // namespace pipelint::dbt
