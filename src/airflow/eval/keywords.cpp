#include "airflow/eval/keywords.h"

#include <algorithm>

namespace pipelint::airflow::eval {
namespace {

constexpr std::string_view kUnlisted = "keyword arguments that are not known";

// Keywords are searched one by one, so those beyond this count as unknown.
constexpr size_t kMostListed = 300;

}  // namespace

Keywords Keywords::of(const Call& call) {
  const auto count = static_cast<std::ptrdiff_t>(std::min(call.keywords.size(), kMostListed));
  return {{call.keywords.begin(), call.keywords.begin() + count},
          call.more_keywords || call.keywords.size() > kMostListed};
}

Keywords Keywords::of_dict(Interpreter& in, const Value& dict) {
  Keywords keywords;
  if (is_missing(dict)) return keywords;
  const python::Entries entries = in.entries(dict);
  keywords.open = !entries.complete || entries.entries.size() > kMostListed;
  for (const python::DictEntry& entry : entries.entries) {
    if (keywords.listed.size() == kMostListed) break;
    const std::optional<std::string_view> name = entry.key.text();
    if (name) keywords.listed.push_back({entry.value, entry.value.origin, *name, entry.key.origin});
    keywords.open |= !entry.key.is_known();
  }
  return keywords;
}

const Argument* Keywords::find(std::string_view name) const {
  const auto found = std::find_if(listed.begin(), listed.end(),
                                  [&](const Argument& argument) { return argument.name == name; });
  return found == listed.end() ? nullptr : &*found;
}

Value Keywords::value(Interpreter& in, std::string_view name) const {
  const Argument* argument = find(name);
  const Value found = argument == nullptr ? Value() : in.narrow(argument->value);
  return found.is(Kind::Absent) && open ? in.unknown(kUnlisted, {}) : found;
}

void Keywords::set(const Argument& argument) {
  remove(argument.name);
  listed.push_back(argument);
}

void Keywords::remove(std::string_view name) {
  std::erase_if(listed, [&](const Argument& argument) { return argument.name == name; });
}

Keywords Keywords::over(Interpreter& in, const Keywords& weaker) const {
  Keywords merged{listed, open || weaker.open};
  for (Argument& own : merged.listed) {
    if (!own.value.is(Kind::Choice)) continue;
    own.value = in.for_each(own.value, [&](const Value& alternative) {
      return alternative.is(Kind::Absent) ? weaker.value(in, own.name) : alternative;
    });
  }
  if (open) return merged;
  for (const Argument& argument : weaker.listed) {
    if (find(argument.name) == nullptr) merged.listed.push_back(argument);
  }
  return merged;
}

Value Keywords::to_dict(Interpreter& in, Span origin) const {
  std::vector<python::DictEntry> entries;
  entries.reserve(listed.size());
  for (const Argument& argument : listed)
    entries.push_back({Value::borrowed(argument.name, argument.name_span), argument.value});
  const Value dict = in.dict(entries, origin);
  if (open) {
    dict.as<python::Dict>()->complete = false;
    dict.as<python::Dict>()->gap = in.unknown(kUnlisted, origin);
  }
  return dict;
}

}  // namespace pipelint::airflow::eval
