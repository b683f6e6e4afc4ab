// The nodes of all tools as policies see them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "pipeline/owners/ownership.h"
#include "policy/policy.h"

namespace pipelint::dbt {
struct ColumnEntry;
}

namespace pipelint::policy {

// What is known of some values or neighbours: these, and perhaps others unless `complete`.
template <class Item>
struct Known {
  std::vector<Item> items;
  bool complete = true;
};

class Subject;
using SubjectPtr = std::shared_ptr<const Subject>;

struct Neighbour {
  SubjectPtr subject;
  Span link;  // where the two are tied, if that is known
};

struct Identity {
  Kind kind = Kind::Model;
  std::string name;   // what `name` is matched against
  std::string label;  // for messages: "orders.order_id"
  std::string id;     // for the fingerprint
  Span span;
  std::vector<std::string> paths;  // from the workspace root, and from its dbt project
  std::vector<FileId> files;
};

// One view of every kind of node that a policy can speak about.
class Subject : public std::enable_shared_from_this<Subject> {
 public:
  virtual ~Subject() = default;

  virtual Identity identity() const = 0;
  virtual Owner owner() const = 0;

  // Of a key beyond those that identity() and owner() answer. A flag's value is "true", or there is none.
  // Entries of `meta`, `config` and `argument` are given as "key", and as "key=value" too, with
  // kHole for a value that is not known.
  virtual Known<std::string> values(Key key) const = 0;
  virtual Known<Neighbour> neighbours(Key key) const = 0;
};

inline Known<std::string> flag(std::optional<bool> value) {
  return {value.value_or(false) ? std::vector<std::string>{"true"} : std::vector<std::string>(),
          value.has_value()};
}

struct DescribedColumn {
  const dbt::Node* node = nullptr;
  const dbt::ColumnEntry* entry = nullptr;
};

// What subjects look one another up in. It must outlive them.
struct World {
  const Pipeline& pipeline;
  Ownership ownership;
  mutable std::optional<StringMap<std::vector<DescribedColumn>>>
      columns_by_name;  // made when it is first needed
};

// Enabled and of the workspace's own.
std::vector<SubjectPtr> dbt_subjects(const World& world, Kind kind);
std::vector<SubjectPtr> airflow_subjects(const World& world, Kind kind);

}  // namespace pipelint::policy
