#include <re2/re2.h>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/library/library.h"

// The re module, for ASCII text and the patterns that mean the same to RE2.
namespace pipelint::python::eval {
namespace {

using Text = std::string_view;
using Groups = std::vector<re2::StringPiece>;

constexpr size_t kMaxPattern = 1'000;
constexpr size_t kMaxSubject = 100'000;

Text text_of(re2::StringPiece piece) { return {piece.data(), piece.size()}; }

// The pattern is the first argument, as text or compiled. Flags make the result unknown.
Value with_pattern(const Args& a, size_t subject_position,
                   const std::function<Value(const RE2&, Text)>& use) {
  const auto* compiled = a[0].as<Handle>();
  const std::optional<Text> pattern = compiled != nullptr ? compiled->content.text() : a.text(0);
  const std::optional<Text> subject = a.text(subject_position);
  if (!pattern || !subject || a.size() != subject_position + 1 || !a.call.keywords.empty()) return {};
  if (pattern->size() > kMaxPattern || subject->size() > kMaxSubject ||
      count_code_points(*subject) != subject->size())
    return {};
  if (contains(*pattern, "{,") || contains(*pattern, "[:") ||
      (contains(*pattern, "$") && subject->ends_with('\n')))
    return {};
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(1 << 20);
  const RE2 regex(std::string(*pattern), options);
  return regex.ok() && a.m.step(a.span, 500 + subject->size()) ? use(regex, *subject) : Value();
}

bool search(const RE2& regex, Text subject, size_t from, RE2::Anchor anchor, Groups& groups) {
  groups.resize(static_cast<size_t>(regex.NumberOfCapturingGroups()) + 1);
  return regex.Match({subject.data(), subject.size()}, from, subject.size(), anchor, groups.data(),
                     static_cast<int>(groups.size()));
}

Value group_value(const Args& a, re2::StringPiece group) {
  return group.data() != nullptr ? Value::borrowed(text_of(group), a.span) : a.none();
}

// Visits the text before each match, and the match. Gives the rest; nothing after an empty match.
std::optional<Text> each_match(const Args& a, const RE2& regex, Text subject,
                               const std::function<void(Text, const Groups&)>& visit) {
  size_t done = 0;
  for (Groups groups; search(regex, subject, done, RE2::UNANCHORED, groups);) {
    if (groups[0].empty() || !a.m.step(a.span, 1 + (subject.size() - done) / 64)) return std::nullopt;
    const auto begin = static_cast<size_t>(groups[0].data() - subject.data());
    visit(subject.substr(done, begin - done), groups);
    done = begin + groups[0].size();
  }
  return subject.substr(done);
}

Value substitute(const Args& a) {
  return with_pattern(a, 2, [&](const RE2& regex, Text subject) {
    const std::optional<Text> replacement = a.text(1);
    std::string problem;
    if (!replacement || contains(*replacement, "\\0") ||
        !regex.CheckRewriteString(std::string(*replacement), &problem))
      return Value();
    std::vector<Value> parts;
    const std::optional<Text> rest = each_match(a, regex, subject, [&](Text before, const Groups& groups) {
      std::string part(before);
      regex.Rewrite(&part, std::string(*replacement), groups.data(), static_cast<int>(groups.size()));
      parts.push_back(a.string(part));
    });
    if (rest) parts.push_back(Value::borrowed(*rest));
    return rest ? concatenate(a.m, parts, a.span) : Value();
  });
}

Value split_or_find(const Args& a) {
  return with_pattern(a, 1, [&](const RE2& regex, Text subject) {
    const Value list = a.sequence(Kind::List, {});
    if (regex.NumberOfCapturingGroups() > (a.is("split") ? 0 : 1)) return Value();
    const std::optional<Text> rest = each_match(a, regex, subject, [&](Text before, const Groups& groups) {
      append(a.m, list, Value::borrowed(a.is("split") ? before : text_of(groups.back()), a.span));
    });
    if (rest && a.is("split")) append(a.m, list, Value::borrowed(*rest, a.span));
    return rest ? list : Value();
  });
}

Value match(const Args& a) {
  return with_pattern(a, 1, [&](const RE2& regex, Text subject) {
    Groups groups;
    const RE2::Anchor anchor = a.is("search")  ? RE2::UNANCHORED
                               : a.is("match") ? RE2::ANCHOR_START
                                               : RE2::ANCHOR_BOTH;
    if (!search(regex, subject, 0, anchor, groups)) return a.none();
    std::vector<DictEntry> entries;
    entries.reserve(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) entries.push_back({a.integer(i), group_value(a, groups[i])});
    for (const auto& [name, index] : regex.NamedCapturingGroups())
      entries.push_back({a.string(name), group_value(a, groups[static_cast<size_t>(index)])});
    return a.m.handle("match", a.m.dict(entries, a.span), a.span);
  });
}

Value group(const Args& a) {
  const auto* found = a[0].as<Handle>();
  if (found == nullptr || a.size() > 2) return {};
  if (!a.is("groups")) return get_item(a.m, found->content, a.size() > 1 ? a[1] : a.integer(0), a.span);
  const Value tuple = a.sequence(Kind::Tuple, {});
  for (const DictEntry& entry : a.m.entries(found->content).entries) {
    if (entry.key.as_int() > 0) append(a.m, tuple, entry.value);
  }
  return a.size() == 1 ? tuple : Value();
}

Value compile(const Args& a) {
  return a.size() == 1 && a.call.keywords.empty() ? a.m.handle("re", a[0], a.span) : Value();
}

// A compiled pattern's methods are the module's functions, so its type is "re".
constexpr Primitive kRegexPrimitives[] = {
    {"re.compile", compile},       {"re.sub", substitute}, {"re.split", split_or_find},
    {"re.findall", split_or_find}, {"re.match", match},    {"re.search", match},
    {"re.fullmatch", match},       {"match.group", group}, {"match.groups", group},
    {"match.__getitem__", group},
};

}  // namespace

Primitives regex_primitives() { return kRegexPrimitives; }

}  // namespace pipelint::python::eval
