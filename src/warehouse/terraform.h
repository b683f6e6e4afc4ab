// Reads Snowflake's objects from Terraform.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "warehouse/catalog.h"
#include "warehouse/grants.h"
#include "workspace/inputs.h"

namespace pipelint::warehouse {

// A `kafka_topic` or `confluent_kafka_topic`.
struct TopicResource {
  std::string name;
  Located<std::string> retention;  // its `retention.ms`
  std::string cleanup_policy;
};

// The `snowflake_*` resources and Kafka topics of one Terraform module.
struct TerraformModule {
  Catalog catalog;
  std::vector<std::pair<ObjectName, Located<double>>> retentions;           // of databases and schemas
  std::vector<std::pair<ObjectName, Located<std::string>>> unique_columns;  // of any module's tables
  std::vector<Script> scripts;                                              // of `snowflake_execute`
  std::vector<Grant> grants;
  std::vector<TopicResource> topics;
  std::vector<std::string> included;  // the files that `file` and `templatefile` read
  std::vector<Unseen> unseen;
};

// A unit. `paths` are the .tf and .tfvars files of one folder.
std::shared_ptr<const TerraformModule> read_terraform(Inputs& inputs, const std::vector<std::string>& paths);

}  // namespace pipelint::warehouse
