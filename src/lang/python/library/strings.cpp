#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/library/library.h"

// The methods of str, and textwrap.dedent. What takes Unicode's tables is unknown beyond ASCII.
namespace pipelint::python::eval {
namespace {

using Text = std::string_view;

constexpr Text kSpaces = " \t\n\r\v\f\x1c\x1d\x1e\x1f";
constexpr size_t kNone = Text::npos;

bool is_ascii(Text text) { return count_code_points(text) == text.size(); }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

template <Value (*kMethod)(const Args&, Text)>
Value on_text(const Args& a) {
  const std::optional<Text> text = a.text(0);
  return text ? kMethod(a, *text) : Value();
}

Value texts(const Args& a, Kind kind, const std::vector<Text>& parts) {
  const Value result = a.sequence(kind, {});
  for (const Text part : parts) append(a.m, result, Value::borrowed(part, a.span));
  return result;
}

Value change_case(const Args& a, Text text) {
  if (!is_ascii(text)) return {};
  std::string result = a.is("upper") ? to_upper(text) : to_lower(text);
  const bool is_title = a.is("title");
  for (size_t i = 0; i < result.size() && (is_title || (i == 0 && a.is("capitalize"))); ++i) {
    if (i == 0 || !is_letter(result[i - 1])) result[i] = to_upper(result[i]);
  }
  return a.string(result);
}

Value classify(const Args& a, Text text) {
  if (!is_ascii(text)) return a.is("isascii") ? a.boolean(false) : Value();
  const auto all = [&](bool (*holds)(char)) {
    return !text.empty() && std::all_of(text.begin(), text.end(), holds);
  };
  const auto any = [&](bool (*holds)(char)) { return std::any_of(text.begin(), text.end(), holds); };
  if (a.is("isascii")) return a.boolean(true);
  if (a.is("isalpha")) return a.boolean(all(is_letter));
  if (a.is("isalnum")) return a.boolean(all([](char c) { return is_letter(c) || is_digit(c); }));
  if (a.is("isspace")) return a.boolean(!text.empty() && text.find_first_not_of(kSpaces) == kNone);
  if (a.is("isupper")) return a.boolean(any(is_upper) && !any(is_lower));
  if (a.is("islower")) return a.boolean(any(is_lower) && !any(is_upper));
  if (a.is("isidentifier")) return a.boolean(all(is_word_char) && !is_digit(text[0]));
  return a.boolean(all(is_digit));
}

Value strip(const Args& a, Text text) {
  const std::optional<Text> unwanted = a.omits(1) ? kSpaces : a.text(1);
  if (!unwanted || !is_ascii(*unwanted)) return {};
  if (!a.is("rstrip")) text.remove_prefix(std::min(text.find_first_not_of(*unwanted), text.size()));
  if (!a.is("lstrip")) text = text.substr(0, text.find_last_not_of(*unwanted) + 1);
  return Value::borrowed(text, a.span);
}

Value split_text(const Args& a, Text text) {
  const std::optional<Text> separator = a.text(1, "sep");
  if (separator ? separator->empty() : !a.omits(1, "sep")) return {};
  const bool backward = a.is("rsplit");
  const size_t width = separator ? separator->size() : 1;
  std::vector<Text> parts;
  for (auto left = static_cast<size_t>(a.get(2, "maxsplit").as_int().value_or(-1)); a.m.step(a.span);
       --left) {
    if (!separator)
      text = backward ? text.substr(0, text.find_last_not_of(kSpaces) + 1)
                      : text.substr(std::min(text.find_first_not_of(kSpaces), text.size()));
    if (!separator && text.empty()) break;
    const size_t at = left == 0   ? kNone
                      : separator ? (backward ? text.rfind(*separator) : text.find(*separator))
                                  : (backward ? text.find_last_of(kSpaces) : text.find_first_of(kSpaces));
    parts.push_back(at == kNone ? text : backward ? text.substr(at + width) : text.substr(0, at));
    if (at == kNone) break;
    text = backward ? text.substr(0, at) : text.substr(at + width);
  }
  if (backward) std::reverse(parts.begin(), parts.end());
  return texts(a, Kind::List, parts);
}

Value split_lines(const Args& a, Text text) {
  if (text.find_first_of("\r\v\f") != kNone) return {};
  const size_t kept = a.m.truth(a.get(1, "keepends")).value_or(false) ? 1 : 0;
  std::vector<Text> lines;
  while (!text.empty() && a.m.step(a.span)) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end + kept));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return texts(a, Kind::List, lines);
}

Value partition(const Args& a, Text text) {
  const Text separator = a.text(1).value_or("");
  if (separator.empty()) return {};
  const size_t at = a.is("partition") ? text.find(separator) : text.rfind(separator);
  if (at != kNone)
    return texts(a, Kind::Tuple, {text.substr(0, at), separator, text.substr(at + separator.size())});
  return a.is("partition") ? texts(a, Kind::Tuple, {text, "", ""}) : texts(a, Kind::Tuple, {"", "", text});
}

Value join_items(const Args& a, Text) {
  const Value joined = a.exact(1, [&](const std::vector<Value>& items) {
    std::vector<Value> parts;
    for (const Value& item : items) {
      if (!parts.empty()) parts.push_back(a[0]);
      parts.push_back(plain(item));
    }
    return concatenate(a.m, parts, a.span);
  });
  return a.m.or_else(joined, [&] {
    return unknown_text(a.m, a[1].is_sequence() ? a[1].as<Sequence>()->gap : a[1], a.span);
  });
}

Value replace(const Args& a, Text text) {
  const Text old = a.text(1).value_or("");
  if (old.empty()) return {};
  std::vector<Value> parts;
  auto left = static_cast<size_t>(a.get(3, "count").as_int().value_or(-1));
  if (!a.omits(3, "count") && !a.get(3, "count").as_int()) return {};
  const Value instead = plain(a[2]);
  for (size_t at = text.find(old); at != kNone && left > 0 && a.m.step(a.span); at = text.find(old), --left) {
    parts.insert(parts.end(), {Value::borrowed(text.substr(0, at)), instead});
    text.remove_prefix(at + old.size());
  }
  parts.push_back(Value::borrowed(text));
  return concatenate(a.m, parts, a.span);
}

Value has_affix(const Args& a, Text text) {
  const Items affixes = a[1].is(Kind::Tuple) ? a.m.items(a[1], a.span) : Items{{{plain(a[1]), {}}}};
  if (a.size() != 2 || !affixes.is_exact()) return {};
  for (const Alternative& affix : affixes.items) {
    if (!affix.value.text()) return {};
    if (a.is("startswith") ? text.starts_with(*affix.value.text()) : text.ends_with(*affix.value.text()))
      return a.boolean(true);
  }
  return a.boolean(false);
}

Value remove_affix(const Args& a, Text text) {
  const std::optional<Text> affix = a.text(1);
  if (!affix) return {};
  if (a.is("removeprefix") && text.starts_with(*affix)) text.remove_prefix(affix->size());
  if (a.is("removesuffix") && text.ends_with(*affix)) text.remove_suffix(affix->size());
  return Value::borrowed(text, a.span);
}

Value find(const Args& a, Text text) {
  if (a.size() != 2 || !a.text(1)) return {};
  const size_t at = a.is("rfind") || a.is("rindex") ? text.rfind(*a.text(1)) : text.find(*a.text(1));
  if (at != kNone) return a.integer(count_code_points(text.substr(0, at)));
  return a.name.ends_with("find") ? Value::integer(-1, a.span)
                                  : a.m.fail("ValueError", "text that is missing", a.span);
}

Value count(const Args& a, Text text) {
  const Text part = a.text(1).value_or("");
  if (a.size() != 2 || part.empty()) return {};
  size_t found = 0;
  for (size_t at = text.find(part); at != kNone; at = text.find(part, at + part.size())) ++found;
  return a.integer(found);
}

Value justify(const Args& a, Text text) {
  const std::optional<Text> fill = a.is("zfill") ? "0" : a.omits(2) ? " " : a.text(2);
  const int64_t width = a[1].as_int().value_or(-1);
  if (!fill || fill->size() != 1 || width < 0 || static_cast<size_t>(width) > limits::kStringBytes) return {};
  const size_t missing =
      static_cast<size_t>(width) - std::min(static_cast<size_t>(width), count_code_points(text));
  const bool has_sign = a.is("zfill") && (text.starts_with('-') || text.starts_with('+'));
  return a.string(std::string(text).insert(a.is("ljust") ? text.size()
                                           : has_sign    ? 1
                                                         : 0,
                                           missing, (*fill)[0]));
}

Value format(const Args& a, Text text) {
  Call arguments = a.call;
  arguments.positional.erase(arguments.positional.begin());
  if (a.is("format_map")) {
    arguments.positional.clear();
    for (const DictEntry& entry : a.m.entries(a[1]).entries)
      arguments.keywords.push_back({entry.value, a.span, entry.key.text().value_or("")});
  }
  return format_braces(a.m, text, arguments);
}

Value dedent(const Args& a, Text text) {
  std::vector<Text> lines = split(text, '\n');
  std::optional<Text> margin;
  for (Text& line : lines) {
    const size_t indent = line.find_first_not_of(" \t");
    if (indent == kNone) line = "";
    if (indent == kNone) continue;
    const Text lead = line.substr(0, indent);
    const Text known = margin.value_or(lead);
    margin = Text(known.begin(), std::mismatch(known.begin(), known.end(), lead.begin(), lead.end()).first);
  }
  std::string result;
  for (const Text line : lines) result.append(line.substr(line.empty() ? 0 : margin->size())).append("\n");
  result.pop_back();
  return a.string(result);
}

// The known parts of an f-string stay in its pattern, indentation and all.
Value dedent_any(const Args& a) { return a[0].is_unknown() ? a[0] : on_text<dedent>(a); }

constexpr Primitive kStringPrimitives[] = {
    {"str.lower", on_text<change_case>},
    {"str.casefold", on_text<change_case>},
    {"str.upper", on_text<change_case>},
    {"str.title", on_text<change_case>},
    {"str.capitalize", on_text<change_case>},
    {"str.isalnum", on_text<classify>},
    {"str.isalpha", on_text<classify>},
    {"str.isascii", on_text<classify>},
    {"str.isdecimal", on_text<classify>},
    {"str.isdigit", on_text<classify>},
    {"str.isidentifier", on_text<classify>},
    {"str.islower", on_text<classify>},
    {"str.isnumeric", on_text<classify>},
    {"str.isspace", on_text<classify>},
    {"str.isupper", on_text<classify>},
    {"str.strip", on_text<strip>},
    {"str.lstrip", on_text<strip>},
    {"str.rstrip", on_text<strip>},
    {"str.split", on_text<split_text>},
    {"str.rsplit", on_text<split_text>},
    {"str.splitlines", on_text<split_lines>},
    {"str.partition", on_text<partition>},
    {"str.rpartition", on_text<partition>},
    {"str.join", on_text<join_items>, Mode::Split},
    {"str.replace", on_text<replace>, Mode::Split},
    {"str.startswith", on_text<has_affix>},
    {"str.endswith", on_text<has_affix>},
    {"str.removeprefix", on_text<remove_affix>},
    {"str.removesuffix", on_text<remove_affix>},
    {"str.find", on_text<find>},
    {"str.rfind", on_text<find>},
    {"str.index", on_text<find>},
    {"str.rindex", on_text<find>},
    {"str.count", on_text<count>},
    {"str.zfill", on_text<justify>},
    {"str.ljust", on_text<justify>},
    {"str.rjust", on_text<justify>},
    {"str.format", on_text<format>, Mode::Raw},
    {"str.format_map", on_text<format>},
    {"str.encode", [](const Args&) { return Value(); }},
    {"textwrap.dedent", dedent_any, Mode::Split},
};

}  // namespace

Primitives string_primitives() { return kStringPrimitives; }

}  // namespace pipelint::python::eval
