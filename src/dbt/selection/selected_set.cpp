#include "dbt/selection/selected_set.h"

#include <algorithm>

namespace pipelint::dbt {
namespace {

auto first_from(const SelectedSet& set, size_t index) {
  return std::lower_bound(set.items.begin(), set.items.end(), index,
                          [](SelectedSet::Item item, size_t wanted) { return item.index < wanted; });
}

Selected apply(SetOperation operation, Selected a, Selected b) {
  if (operation == SetOperation::Union) return std::max(a, b);
  if (operation == SetOperation::Intersection || b == Selected::Maybe) return std::min(a, b);
  return b == Selected::Yes ? Selected::No : a;
}

}  // namespace

Selected SelectedSet::operator[](size_t index) const {
  const auto found = first_from(*this, index);
  return found != items.end() && found->index == index ? found->level : Selected::No;
}

SelectedSet SelectedSet::slice(size_t first, size_t count) const {
  SelectedSet part;
  std::for_each(first_from(*this, first), first_from(*this, first + count),
                [&](Item item) { part.add(item.index - first, item.level); });
  return part;
}

SelectedSet combine(SetOperation operation, const SelectedSet& a, const SelectedSet& b) {
  const auto index_at = [](const SelectedSet& set, size_t at) {
    return at < set.items.size() ? set.items[at].index : UINT32_MAX;
  };
  SelectedSet result;
  for (size_t in_a = 0, in_b = 0; in_a < a.items.size() || in_b < b.items.size();) {
    const uint32_t index = std::min(index_at(a, in_a), index_at(b, in_b));
    const Selected first = index_at(a, in_a) == index ? a.items[in_a++].level : Selected::No;
    const Selected second = index_at(b, in_b) == index ? b.items[in_b++].level : Selected::No;
    result.add(index, apply(operation, first, second));
  }
  return result;
}

}  // namespace pipelint::dbt
