#pragma once

#include <optional>
#include <string_view>

#include "airflow/eval/session.h"

namespace pipelint::airflow::eval {

// If a call of the outside name `trail` asks a database or the network, records that, and gives
// the unknown result.
std::optional<Value> record_io(Session& session, std::string_view trail, const Call& call);

}  // namespace pipelint::airflow::eval
