#include "dbt/render/rendering.h"

#include <algorithm>

namespace pipelint::dbt {
namespace {

// The origin of one byte: the byte itself where it is written as it is, else all of what gave it.
Origin origin_at(const std::vector<RenderedSql::Segment>& segments, size_t offset, size_t& index) {
  const auto after =
      std::upper_bound(segments.begin(), segments.end(), offset,
                       [](size_t at, const RenderedSql::Segment& segment) { return at < segment.offset; });
  index = static_cast<size_t>(after - segments.begin()) - 1;
  const RenderedSql::Segment& segment = segments[index];
  Origin origin = segment.origin;
  if (!segment.verbatim) return origin;
  const bool is_in_place = origin.span == origin.written;
  const size_t begin = origin.written.begin + offset - segment.offset;
  origin.written = make_span(origin.written.file, begin, begin + 1);
  if (is_in_place) origin.span = origin.written;
  return origin;
}

}  // namespace

Origin RenderedSql::origin(size_t begin, size_t end) const {
  if (segments.empty() || text.empty()) return {};
  begin = std::min(begin, text.size() - 1);
  end = std::clamp(end, begin + 1, text.size());
  size_t first_index = 0;
  size_t last_index = 0;
  const Origin first = origin_at(segments, begin, first_index);
  Origin whole = origin_at(segments, end - 1, last_index);
  const bool is_in_place = first.span == first.written && whole.span == whole.written;
  if (first.span.file == whole.span.file && first.span.begin <= whole.span.begin)
    whole.span.begin = first.span.begin;
  // Pieces written in several places are placed at the last, where a select item has its name.
  if (is_in_place) {
    whole.written = whole.span;
  } else if (segments[last_index].verbatim) {
    whole.written.begin =
        first_index == last_index ? first.written.begin : segments[last_index].origin.written.begin;
  }
  return whole;
}

}  // namespace pipelint::dbt
