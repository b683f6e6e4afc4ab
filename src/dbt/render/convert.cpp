#include "dbt/render/convert.h"

#include <charconv>
#include <cstdlib>

#include "base/limits.h"
#include "base/text.h"
#include "lang/jinja/library.h"

namespace pipelint::dbt {
namespace {

using jinja::Kind;

constexpr size_t kBytesPerStep = 16;

jinja::Value number(const std::string& text) {
  int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer);
  if (error == std::errc() && end == text.data() + text.size()) return jinja::Value::of(integer);
  return jinja::Value::of(std::strtod(text.c_str(), nullptr));
}

Value convert(jinja::Heap& heap, jinja::Value value, Span fallback, size_t depth) {
  heap.spend();
  const Span span = origin_of(value, fallback);
  if (value.is(Kind::None)) return Value::null(span);
  if (value.is(Kind::Bool)) return Value::boolean(value.integer != 0, span);
  if (value.is_number()) return Value::number(std::string(jinja::to_text(heap, value).bytes), span);
  if (value.is_known_string()) {
    heap.spend(value.bytes().size() / kBytesPerStep);
    return Value::string(std::string(value.bytes()), span);
  }
  if (!value.is_container() || value.contents().has_gaps || depth > limits::kNestingDepth)
    return Value::unknown(span);
  Value result = value.is(Kind::List) ? Value::list({}, span) : Value::mapping(span);
  for (const jinja::Value& item : value.contents().items)
    result.items.push_back(convert(heap, item, span, depth + 1));
  for (const jinja::Entry& entry : value.contents().entries) {
    Located<std::string> name{std::string(jinja::to_text(heap, entry.key).bytes), origin_of(entry.key, span)};
    result.add(std::move(name), convert(heap, entry.value, span, depth + 1));
  }
  return result;
}

void note_copy(const jinja::Mark& mark, std::string_view bytes, RenderedSql& sql) {
  if (mark.node == nullptr || trim(bytes).empty()) return;
  const bool is_verbatim = mark.source != jinja::Mark::kComputed && mark.node->kind == jinja::NodeKind::Data;
  if (is_verbatim || !mark.node->span)
    sql.copies.push_back(
        {mark.offset, static_cast<uint32_t>(bytes.size()), mark.source, mark.node->span.file});
}

RenderedSql with_origins(const jinja::Text& text, Span whole) {
  RenderedSql sql{std::string(text.bytes)};
  for (size_t i = 0; i < text.marks.size(); ++i) {
    const jinja::Mark& mark = text.marks[i];
    const size_t end = i + 1 < text.marks.size() ? text.marks[i + 1].offset : text.bytes.size();
    if (mark.source != jinja::Mark::kComputed && mark.node->kind == jinja::NodeKind::Data &&
        mark.node->span && mark.node->span.file == whole.file) {
      sql.segments.push_back(
          {mark.offset, true, make_span(whole.file, mark.source, mark.source + end - mark.offset)});
      continue;
    }
    note_copy(mark, text.bytes.substr(mark.offset, end - mark.offset), sql);
    const bool is_placed = mark.printer != nullptr && mark.printer->span.file == whole.file;
    const Span span = is_placed ? mark.printer->span : (i > 0 ? sql.segments.back().span : whole);
    if (i == 0 || sql.segments.back().in_place || sql.segments.back().span != span)
      sql.segments.push_back({mark.offset, false, span});
  }
  sql.segments.shrink_to_fit();
  sql.copies.shrink_to_fit();
  return sql;
}

}  // namespace

std::vector<RenderedSql> to_sql(jinja::Heap& heap, jinja::Value output, Span whole) {
  const jinja::Text text = jinja::to_text(heap, output);
  std::vector<RenderedSql> variants;
  const bool has_choices = text.bytes.find(jinja::kChoiceOpen) != std::string_view::npos;
  if (!has_choices && (text.bytes.empty() || !text.marks.empty())) {
    variants.push_back(with_origins(text, whole));
    return variants;
  }
  std::string hole;
  if (has_choices) {
    heap.here = whole;
    hole = hole_marker(heap.note(heap.unknown("it depends on too many conditions that are not known")));
  }
  for (const jinja::TextBuilder& variant : jinja::resolve_choices(text, limits::kTemplateVariants, hole)) {
    variants.push_back(with_origins(variant.view(), whole));
  }
  return variants;
}

jinja::Value to_jinja(jinja::Heap& heap, const Value& value) {
  const jinja::Heap::Level level(heap);
  switch (value.kind) {
    case Value::Kind::Unknown: return heap.unknown("it comes from a setting that is not known");
    case Value::Kind::Null: return jinja::Value::none();
    case Value::Kind::Boolean: return jinja::Value::of(value.text == "true");
    case Value::Kind::Number: return number(value.text);
    case Value::Kind::String: return heap.string(jinja::without_reserved(value.text));
    default: break;
  }
  const jinja::Value container = value.is_list() ? heap.list({}) : heap.dict();
  for (const Value& item : value.items) heap.append(container, to_jinja(heap, item));
  for (const Value::Entry& entry : value.entries) {
    const jinja::Value item = to_jinja(heap, entry.value);
    heap.put(container, heap.string(jinja::without_reserved(entry.name)), item);
  }
  return container;
}

Value from_jinja(jinja::Heap& heap, jinja::Value value, Span fallback) {
  return convert(heap, value, fallback, 0);
}

Span origin_of(jinja::Value value, Span fallback) {
  return value.origin != nullptr && value.origin->span ? value.origin->span : fallback;
}

}  // namespace pipelint::dbt
