#include <algorithm>
#include <set>
#include <tuple>

#include "base/hash.h"
#include "base/text.h"
#include "lang/sql/lineage.h"

namespace pipelint::sql {
namespace {

// Where each of the other's relations is among those of `lineage`, to which the new ones are added.
std::vector<RelationIndex> adopt_relations(Lineage& lineage, const Lineage& other) {
  std::vector<RelationIndex> indexes;
  indexes.reserve(other.relations.size());
  for (const Relation& relation : other.relations) {
    const auto same =
        std::find_if(lineage.relations.begin(), lineage.relations.end(), [&](const Relation& own) {
          return own.placeholder == relation.placeholder && own.name == relation.name;
        });
    indexes.push_back(static_cast<RelationIndex>(same - lineage.relations.begin()));
    if (same == lineage.relations.end()) lineage.relations.push_back(relation);
  }
  return indexes;
}

template <class Item, class KeyOf>
void add_new(std::vector<Item>& items, std::vector<Item> more, const KeyOf& key_of) {
  std::set<decltype(key_of(items[0]))> known;
  for (const Item& item : items) known.insert(key_of(item));
  for (Item& item : more) {
    if (known.insert(key_of(item)).second) items.push_back(std::move(item));
  }
}

// There are as many as there are names in the query, and two forms share most of them.
void add_reads(std::vector<Read>& reads, const std::vector<Read>& more,
               const std::vector<RelationIndex>& indexes) {
  std::vector<Hash> known;
  known.reserve(reads.size());
  const auto key_of = [](const Read& read, RelationIndex relation) {
    return hash_combine(hash_text(read.column), Hash{read.span.begin} << 32 | relation);
  };
  for (const Read& read : reads) known.push_back(key_of(read, read.relation));
  std::ranges::sort(known);
  std::unordered_set<Hash> added;
  for (const Read& read : more) {
    const Hash key = key_of(read, indexes[read.relation]);
    if (std::ranges::binary_search(known, key) || !added.insert(key).second) continue;
    reads.emplace_back(read).relation = indexes[read.relation];
  }
}

std::pair<uint32_t, std::string> place_of(const Unresolved& name) { return {name.span.begin, name.column}; }

// Unknown conditions may be related, so that a form need never occur. Only a fault of every form is sure.
void keep_common_faults(Lineage& lineage, const Lineage& other) {
  std::set<std::tuple<FaultKind, uint32_t, std::string_view>> theirs;
  for (const Fault& fault : other.faults) theirs.emplace(fault.kind, fault.span.begin, fault.message);
  std::erase_if(lineage.faults, [&](const Fault& fault) {
    return !theirs.contains({fault.kind, fault.span.begin, fault.message});
  });
  if (!lineage.unchecked) lineage.unchecked = other.unchecked;
}

void merge_column(Column& column, const Column& other, const std::vector<RelationIndex>& indexes) {
  for (Origin origin : other.origins) {
    origin.relation = indexes[origin.relation];
    if (!has_item(column.origins, origin)) column.origins.push_back(std::move(origin));
  }
  if (column.type != other.type) column.type.clear();
  column.traced = column.traced && other.traced && column.origins.size() == other.origins.size();
  column.constant = column.constant && other.constant;
  column.never_null = column.never_null && other.never_null;
  column.surrogate_key = column.surrogate_key && other.surrogate_key;
  column.truncated_time = column.truncated_time && other.truncated_time;
}

void merge_columns(Lineage& lineage, const Lineage& other, const Gap& difference) {
  const std::vector<RelationIndex> indexes = adopt_relations(lineage, other);
  const size_t dropped =
      std::erase_if(lineage.columns, [&](const Column& own) { return !other.find(own.name); });
  for (Column& column : lineage.columns) merge_column(column, *other.find(column.name), indexes);
  if (!lineage.gap && other.gap) {
    lineage.gap = other.gap;
    if (other.gap->kind == Gap::Kind::OpenRelation) lineage.gap->relation = indexes[other.gap->relation];
  }
  const bool differ = dropped > 0 || lineage.columns.size() != other.columns.size();
  if (!lineage.gap && differ) lineage.gap = difference;
  lineage.has_untraced_columns = lineage.gap.has_value();

  std::erase_if(lineage.passed_through, [&](const PassThrough& own) {
    return std::none_of(other.passed_through.begin(), other.passed_through.end(),
                        [&](const PassThrough& pass) {
                          return indexes[pass.relation] == own.relation && pass.except == own.except;
                        });
  });
}

}  // namespace

void add_uses(Lineage& lineage, const Lineage& other) {
  const std::vector<RelationIndex> indexes = adopt_relations(lineage, other);
  add_reads(lineage.reads.edit(), *other.reads, indexes);

  std::vector<Unresolved> names = other.unresolved;
  for (Unresolved& name : names) {
    for (RelationIndex& relation : name.searched) relation = indexes[relation];
  }
  add_new(lineage.unresolved, std::move(names), place_of);

  std::vector<Join> joins = other.joins;
  for (Join& join : joins) {
    join.left.relation = indexes[join.left.relation];
    join.right.relation = indexes[join.right.relation];
  }
  add_new(lineage.joins, std::move(joins), [](const Join& join) {
    return std::tuple(join.span.begin, join.left.relation, join.left.column, join.right.relation,
                      join.right.column);
  });
}

Lineage merge_alternatives(std::vector<Lineage> alternatives, const Gap& difference) {
  Lineage lineage = std::move(alternatives[0]);
  for (size_t i = 1; i < alternatives.size(); ++i) {
    const Lineage& other = alternatives[i];
    merge_columns(lineage, other, difference);
    keep_common_faults(lineage, other);

    // A name is certain to fail only if it fails in every form.
    std::set<std::pair<uint32_t, std::string>> failing;
    for (const Unresolved& name : other.unresolved) {
      if (name.certain) failing.insert(place_of(name));
    }
    const size_t known = lineage.unresolved.size();
    add_uses(lineage, other);
    for (size_t k = 0; k < lineage.unresolved.size(); ++k) {
      Unresolved& name = lineage.unresolved[k];
      name.certain = name.certain && k < known && failing.contains(place_of(name));
    }
    add_new(lineage.lower_bounded, other.lower_bounded, [](const std::string& name) { return name; });
  }
  std::sort(lineage.lower_bounded.begin(), lineage.lower_bounded.end());
  return lineage;
}

}  // namespace pipelint::sql
