#include "dbt/render/rendering.h"

#include <algorithm>

namespace pipelint::dbt {
namespace {

// The origin of one byte: the byte itself where it is written as it is, else all of what gave it.
Span origin_at(const std::vector<RenderedSql::Segment>& segments, size_t offset) {
  const RenderedSql::Segment& segment = *std::prev(
      std::upper_bound(segments.begin(), segments.end(), offset,
                       [](size_t at, const RenderedSql::Segment& each) { return at < each.offset; }));
  const size_t begin = segment.span.begin + offset - segment.offset;
  return segment.in_place ? make_span(segment.span.file, begin, begin + 1) : segment.span;
}

}  // namespace

const RenderedSql::Segment* RenderedSql::segment_holding(size_t begin, size_t end) const {
  const auto next = std::ranges::upper_bound(segments, begin, {}, &Segment::offset);
  return next == segments.begin() || (next != segments.end() && next->offset < end) ? nullptr
                                                                                    : &*std::prev(next);
}

const RenderedSql::Copy* RenderedSql::copy_at(size_t offset) const {
  const auto next = std::ranges::upper_bound(copies, offset, {}, &Copy::offset);
  if (next == copies.begin()) return nullptr;
  const Copy& copy = *std::prev(next);
  return offset < copy.offset + copy.size ? &copy : nullptr;
}

Span RenderedSql::origin(size_t begin, size_t end) const {
  if (segments.empty() || text.empty()) return {};
  begin = std::min(begin, text.size() - 1);
  end = std::clamp(end, begin + 1, text.size());
  const Span first = origin_at(segments, begin);
  Span whole = origin_at(segments, end - 1);
  if (first.file == whole.file && first.begin <= whole.begin) whole.begin = first.begin;
  return whole;
}

}  // namespace pipelint::dbt
