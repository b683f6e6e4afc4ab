#include <fmt/core.h>

#include <unordered_set>

#include "base/hash.h"
#include "base/text.h"
#include "contracts/breaks.h"
#include "rules/change/helpers/dbt_contracts.h"
#include "rules/change/helpers/iceberg_types.h"
#include "rules/rule.h"

namespace pipelint::rules::change_breaking_contract {
namespace {

using contracts::AvroSchema;
using contracts::Break;
using contracts::Contract;

// Finds what a file of the base has become: the file at its path, else one of its name.
template <class Item>
class Successors {
 public:
  void add(const Item& item, const std::string& name) {
    by_place_.emplace(item.file.path() + '\n' + name, &item);
    by_place_.emplace(item.file.path(), &item);
    if (!name.empty()) by_name_.emplace(name, &item);
  }

  const Item* of(const Item& item, const std::string& name) const {
    for (const std::string& place : {item.file.path() + '\n' + name, item.file.path()}) {
      if (const auto found = by_place_.find(place); found != by_place_.end()) return found->second;
    }
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : nullptr;
  }

 private:
  StringMap<const Item*> by_place_;
  StringMap<const Item*> by_name_;
};

void check_contract(const Contract& before, const Contract& after, Findings& findings) {
  const auto old_major = contracts::major_version(before);
  if (before.format != after.format || contracts::major_version(after) > old_major.value_or(1)) return;
  for (const Break& change : contracts::find_breaks(before, after)) {
    Finding finding{
        .subject = (before.id.value.empty() ? "" : before.id.value + ".") + change.field,
        .message =
            fmt::format("`{}` {} without a new major version of its contract", change.field, change.change),
        .span = change.span,
        .help = fmt::format("{}, or publish the change as version {}.0.0", change.remedy,
                            old_major.value_or(1) + 1),
    };
    if (after.version.span) {
      const bool is_same = before.version.value == after.version.value || !before.version.span;
      finding.related.push_back({after.version.span, is_same
                                                         ? "the major version is unchanged"
                                                         : fmt::format("this was {}", before.version.value)});
    }
    findings.push_back(std::move(finding));
  }
}

void check_contract_files(const contracts::Repository& base, const contracts::Repository& now,
                          Findings& findings) {
  Successors<Contract> successors;
  for (const Contract& contract : now.contracts) successors.add(contract, contract.id.value);
  for (const Contract& before : base.contracts) {
    // Nobody may rely on these yet, or any more.
    if (is_one_of(before.status, {"proposed", "draft", "retired"})) continue;
    if (const Contract* after = successors.of(before, before.id.value)) {
      check_contract(before, *after, findings);
    } else if (before.status == "active" && now.contracts_complete) {
      findings.push_back(
          {.subject = before.id.value,
           .message = fmt::format("the active contract `{}` was deleted", before.id.value),
           .span = {before.file},
           .help = "set its `status` to `deprecated` first, and delete it once its readers have moved"});
    }
  }
}

void check_avro_schemas(const contracts::Repository& base, const contracts::Repository& now,
                        Findings& findings) {
  // A schema that has moved is known by its record's name, unless it lay in the base too.
  std::unordered_set<FileId> old_files;
  for (const AvroSchema& schema : base.avro_schemas) old_files.insert(schema.file);
  const auto name_of = [](const AvroSchema& schema) { return schema.types.front().name.value; };
  Successors<AvroSchema> successors;
  for (const AvroSchema& schema : now.avro_schemas)
    successors.add(schema, old_files.contains(schema.file) ? "" : name_of(schema));
  for (const AvroSchema& before : base.avro_schemas) {
    const AvroSchema* after = successors.of(before, name_of(before));
    if (after == nullptr) continue;
    for (const Break& change : contracts::find_breaks(before, *after)) {
      findings.push_back({.subject = change.field,
                          .message = fmt::format("Avro `{}` {}", change.field, change.change),
                          .span = change.span,
                          .help = change.remedy + ", or publish the schema under a new name"});
    }
  }
}

void check_change(const Context& context, Findings& findings) {
  check_dbt_contracts(context, findings);
  check_iceberg_types(context, findings);
  check_contract_files(*context.base()->contracts, *context.pipeline().contracts, findings);
  check_avro_schemas(*context.base()->contracts, *context.pipeline().contracts, findings);
}

}  // namespace

Declaration declare() { return {.change = check_change, .production = Production::Confirms}; }

}  // namespace pipelint::rules::change_breaking_contract
