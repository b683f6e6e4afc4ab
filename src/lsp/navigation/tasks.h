// The ids of Airflow tasks: where each is given, and where other tasks name it.
#pragma once

#include <optional>
#include <vector>

#include "base/span.h"

namespace pipelint::airflow {
struct Repository;
}

namespace pipelint::lsp {

struct TaskMentions {
  Span definition;
  std::vector<Span> mentions;  // by a pull, a branch or a sensor
};

// The task whose id is given or named at that place.
std::optional<TaskMentions> task_at(const airflow::Repository& airflow, FileId file, size_t offset);

}  // namespace pipelint::lsp
