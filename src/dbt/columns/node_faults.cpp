#include "dbt/columns/node_faults.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace pipelint::dbt {
namespace {

// False if it does not hold for the SQL that dbt itself would write.
bool place_fault(sql::Fault& fault, const RenderedSql& text, Span fallback) {
  const auto locate = [&](sql::Range range) {
    const Span span = text.origin(range.begin, range.end);
    return span ? span : fallback;
  };
  fault.span = locate(fault.range);
  if (!fault.other_label.empty()) fault.other_span = locate(fault.other);
  const RenderedSql::Copy* copy = text.copy_at(fault.range.begin);
  const RenderedSql::Segment* segment = text.segment_holding(fault.context.begin, fault.context.end);
  const bool is_of_one_call = segment != nullptr && !segment->in_place;
  const bool is_stand_in = copy != nullptr && !copy->file;
  if (is_stand_in && (is_of_one_call || fault.kind == sql::FaultKind::InvalidCall)) return false;

  // A template that compares two of its arguments may be given the same one twice.
  if (fault.kind == sql::FaultKind::VacuousExpression) {
    const bool is_copied_whole = copy != nullptr && copy->offset + copy->size >= fault.context.end;
    if (segment == nullptr || (is_of_one_call && !is_copied_whole)) return false;
  }
  if (is_of_one_call && copy != nullptr) {
    const uint32_t end = std::min(fault.range.end, copy->offset + copy->size);
    fault.written = {copy->file, copy->source + fault.range.begin - copy->offset,
                     copy->source + end - copy->offset};
  }
  return true;
}

}  // namespace

void place_faults(std::vector<sql::Fault>& faults, const RenderedSql& text, Span fallback) {
  std::vector<sql::Fault> kept;
  for (sql::Fault& fault : faults) {
    if (place_fault(fault, text, fallback)) kept.push_back(std::move(fault));
  }
  faults = std::move(kept);
}

void add_hook_faults(std::vector<sql::Fault>& faults, std::vector<sql::Fault> found, Span hook) {
  for (sql::Fault& fault : found) {
    if (fault.kind == sql::FaultKind::Syntax) fault.name = "hook";
    fault.message = "in a hook, " + fault.message;
    fault.span = hook;
    fault.spoils_tree = false;
    faults.push_back(std::move(fault));
  }
}

void add_later_faults(std::vector<sql::Fault>& faults, std::vector<sql::Fault> later) {
  std::multimap<std::tuple<sql::FaultKind, uint32_t, std::string>, size_t> known;
  for (size_t i = 0; i < faults.size(); ++i) {
    faults[i].runs = sql::Runs::First;
    known.emplace(std::tuple(faults[i].kind, faults[i].span.begin, faults[i].name), i);
  }
  for (sql::Fault& fault : later) {
    const auto same = known.extract({fault.kind, fault.span.begin, fault.name});
    fault.runs = sql::Runs::Later;
    if (same) {
      faults[same.mapped()].runs = sql::Runs::All;
    } else {
      faults.push_back(std::move(fault));
    }
  }
}

}  // namespace pipelint::dbt
