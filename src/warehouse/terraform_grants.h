// Reads Snowflake's grants from Terraform, in the provider's present resources and in those before 0.93.
#pragma once

#include <vector>

#include "warehouse/grants.h"
#include "warehouse/terraform_values.h"

namespace pipelint::warehouse::terraform {

// Adds nothing for a resource of another kind.
void read_grants(Module& module, const Instance& instance, std::vector<Grant>& grants);

}  // namespace pipelint::warehouse::terraform
