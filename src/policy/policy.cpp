#include "policy/policy.h"

namespace pipelint::policy {

const std::vector<Spelling>& spellings() {
  using enum Kind;
  static const std::vector<Spelling> in_key_order = {
      {"kind", Key::Kind, {}},
      {"name", Key::Name, {}},
      {"path", Key::Path, {}},
      {"access", Key::Access, {Model}},
      {"materialized", Key::Materialized, {Model, Seed, Snapshot}},
      {"operator", Key::Operator, {Task}},
      {"domain", Key::Domain, {}},
      {"owner", Key::Owner, {}},
      {"tag", Key::Tag, {Model, Seed, Snapshot, Column, Source, Exposure, Dag}},
      {"test", Key::Test, {Model, Seed, Snapshot, Column, Source}},
      {"meta", Key::Meta, {Model, Seed, Snapshot, Column, Source, Exposure}},
      {"config", Key::Config, {Model, Seed, Snapshot, Source, Exposure}},
      {"argument", Key::Argument, {Dag, Task}},
      {"description", Key::Description, {Model, Seed, Snapshot, Column, Source, Exposure, Dag}},
      {"contract", Key::Contract, {Model}},
      {"freshness", Key::Freshness, {Source}},
      {"reconciled", Key::Reconciled, {Model}},
      {"other-domain", Key::OtherDomain, {}},
      {"parent", Key::Parent, {Column, Task}},
      {"column", Key::Column, {Model, Seed, Snapshot, Source}},
      {"depends-on", Key::DependsOn, {Model, Snapshot, Exposure, Task}},
      {"used-by", Key::UsedBy, {Model, Seed, Snapshot, Source, Task}},
      {"conflicts-with", Key::ConflictsWith, {Column}},
      {"merges", Key::Merges, {Model}},
  };
  return in_key_order;
}

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"model",  "seed",     "snapshot", "column",
                                                 "source", "exposure", "dag",      "task"};
  return names;
}

}  // namespace pipelint::policy
