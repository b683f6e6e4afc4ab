#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipelint::dbt {

// What a column that identifies the model's rows would be called: "category_id" for `dim_categories` or
// `stg_shop__categories`. English plurals are ambiguous, so it gives every reading. In lower case.
std::vector<std::string> entity_id_names(std::string_view model_name);

}  // namespace pipelint::dbt
