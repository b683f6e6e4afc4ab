#include "lang/python/standard_names.h"

#include "base/embedded.h"
#include "base/hash.h"
#include "base/text.h"

namespace pipelint::python {
namespace {

// "append:1-1", or a name alone.
void add_attribute(std::string_view word, Attributes& attributes) {
  const size_t colon = word.find(':');
  Arity& arity = attributes[std::string(word.substr(0, colon))];
  if (colon == std::string_view::npos) return;
  arity = {static_cast<size_t>(word[colon + 1] - '0'), static_cast<size_t>(word.back() - '0')};
}

StringMap<Attributes> read_attributes() {
  StringMap<Attributes> owners;
  for (const std::string_view line : split(embedded_file("lang/python/data/attributes.txt"), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> words = split(line, ' ');
    Attributes& attributes = owners[std::string(words[0])];
    for (const std::string_view word : std::span(words).subspan(1)) add_attribute(word, attributes);
  }
  return owners;
}

}  // namespace

const Attributes* attributes_of(std::string_view owner) {
  static const StringMap<Attributes> owners = read_attributes();
  const auto found = owners.find(owner);
  return found == owners.end() ? nullptr : &found->second;
}

// gettext installs `_`.
bool is_builtin_name(std::string_view name) {
  return attributes_of("builtins")->contains(name) || (name.starts_with("__") && name.ends_with("__")) ||
         is_one_of(name, {"_", "WindowsError"});
}

}  // namespace pipelint::python
