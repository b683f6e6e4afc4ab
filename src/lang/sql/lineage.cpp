#include "lang/sql/lineage.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "lang/sql/parse.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/tracer.h"

namespace pipelint::sql {

const Column* Lineage::find(std::string_view name) const {
  for (const Column& column : columns) {
    if (column.name.size() != name.size()) continue;
    // The names of a wide table mostly differ at their ends.
    if (!name.empty() && to_lower(column.name.back()) != to_lower(name.back())) continue;
    if (equals_ignoring_case(column.name, name)) return &column;
  }
  if (is_ascii(name)) return nullptr;
  for (const Column& column : columns) {
    if (equal_by_unicode_case(column.name, name)) return &column;
  }
  return nullptr;
}

Lineage trace(std::string_view sql, const TraceOptions& options) {
  Arena arena;
  ParsedQuery parsed = parse_query(sql, options.dialect, options.setting, arena);
  Lineage lineage = trace(*parsed.query, sql, options);
  if (parsed.error && parsed.error->spoils_tree) lineage.faults.clear();
  if (parsed.error) lineage.faults.insert(lineage.faults.begin(), std::move(*parsed.error));
  if (parsed.unsupported && !parsed.error && options.locate)
    lineage.unchecked = options.locate(*parsed.unsupported);
  return lineage;
}

Lineage trace(const Query& query, std::string_view sql, const TraceOptions& options) {
  return Tracer(sql, options).trace_statement(query);
}

Lineage Tracer::trace_statement(const Query& query) {
  const Table table = trace_query(query, nullptr);
  std::erase_if(result_.faults, [](const Fault& fault) { return fault.message.empty(); });
  check_bare_tables();
  check_output(query, table);
  result_.gap = table.gap;
  result_.has_untraced_columns = table.opaque;
  result_.columns.reserve(table.slots.size());
  for (const Slot& slot : table.slots) {
    if (!slot.name.empty()) {
      result_.columns.push_back(publish(slot));
      continue;
    }
    if (!result_.gap) result_.gap = gap_at(slot.spelling.range, Gap::Kind::Unnamed);
    result_.has_untraced_columns = true;
  }
  for (const Pass& pass : table.passes) {
    result_.passed_through.push_back(
        {pass.relation, {pass.except.begin(), pass.except.end()}, pass.optional});
  }
  result_.lower_bounded = bounded_names(table);
  std::erase_if(result_.unresolved, [](const Unresolved& name) { return name.column.empty(); });
  std::erase_if(result_.reads.edit(), [](const Read& read) { return read.column.empty(); });
  if (!spend(0)) {
    result_.gap = Gap{Gap::Kind::TooLarge, locate(query.range)};
    result_.has_untraced_columns = true;
    result_.unresolved.clear();
    result_.faults.clear();
  }
  if (check_steps_ > limits::kLineageSteps) {
    result_.faults.clear();
    result_.unchecked = locate(query.range);
  }
  result_.reads.edit().shrink_to_fit();
  return std::move(result_);
}

Column Tracer::publish(const Slot& slot) const {
  const Value& value = *slot.value;
  Column column{.name = std::string(slot.name),
                .spelling = std::string(slot.spelling.text),
                .item = locate(slot.item),
                .definition = locate(slot.definition),
                .type = std::string(value.type),
                .renamed_from = std::string(slot.renamed_from),
                .quoted = slot.spelling.quoted,
                .traced = value.traced,
                .constant = value.constant,
                .never_null = value.never_null,
                .surrogate_key = value.surrogate_key,
                .truncated_time = value.truncated_time};
  column.origins.reserve(value.origins.size());
  for (const ValueOrigin& origin : value.origins) {
    column.origins.push_back({origin.relation, origin.flow, std::string(origin.column)});
  }
  return column;
}

std::vector<std::string> Tracer::bounded_names(const Table& table) const {
  std::vector<std::string> names;
  if (bounded_.empty()) return names;
  const auto is_bounded = [&](const Value* value) { return bounded_.contains(value); };
  for (const Slot& slot : table.slots) {
    const auto bases = slot.value->bases;
    if (!slot.name.empty() &&
        (is_bounded(slot.value) || std::any_of(bases.begin(), bases.end(), is_bounded))) {
      names.emplace_back(slot.name);
    }
  }
  for (const Pass& pass : table.passes) {
    auto known = relation_values_.lower_bound({pass.relation, {}});
    for (; known != relation_values_.end() && known->first.first == pass.relation; ++known) {
      const std::string_view name = known->first.second;
      if (is_bounded(known->second) && !has_item(pass.except, name)) names.emplace_back(name);
    }
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string_view Tracer::lower(std::string_view text) {
  const std::less_equal<> is_not_after;
  if (is_not_after(sql_.data(), text.data()) &&
      is_not_after(text.data() + text.size(), sql_.data() + sql_.size()))
    return {lower_sql_.data() + (text.data() - sql_.data()), text.size()};
  const bool is_lower = std::all_of(text.begin(), text.end(), [](char c) { return c == to_lower(c); });
  return is_lower ? text : arena_.copy_text(to_lower(text));
}

Span Tracer::locate(Range range) const {
  return options_.locate ? options_.locate(range) : Span{{}, range.begin, range.end};
}

// A hole in the range is the better explanation.
Gap Tracer::gap_at(Range range, Gap::Kind kind) const {
  const std::string_view text =
      sql_.substr(std::min<size_t>(range.begin, sql_.size()), range.end - range.begin);
  for (size_t at = text.find(kMarkerOpen); at != std::string_view::npos;
       at = text.find(kMarkerOpen, at + 1)) {
    const std::optional<Placeholder> placeholder = read_placeholder(text.substr(at));
    if (!placeholder || placeholder->kind != PlaceholderKind::Hole) continue;
    const auto begin = static_cast<uint32_t>(range.begin + at);
    const Span span = locate({begin, static_cast<uint32_t>(begin + placeholder->length)});
    return {.kind = Gap::Kind::Hole, .span = span, .hole = placeholder->number};
  }
  return {kind, locate(range)};
}

bool Tracer::spend(size_t steps) {
  steps_ += steps;
  return steps_ <= limits::kLineageSteps;
}

bool Tracer::spend_copies(size_t count) { return spend(count * 16); }

}  // namespace pipelint::sql
