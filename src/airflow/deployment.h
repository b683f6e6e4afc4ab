#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "airflow/version.h"
#include "workspace/inputs.h"

namespace pipelint::airflow {

// What a repository's requirements, images and configuration say about the Airflow that runs it.
struct Deployment {
  std::vector<Version> pins;
  std::vector<Version> cosmos_pins;
  bool safe_mode_configured = false;      // so it may be off
  bool ignore_syntax_configured = false;  // so it may not be the version's default

  // What the pins nearest to a folder have in common; Source::Unknown if there is none.
  Version pinned_version(std::string_view folder) const;

  // The newest that those pins allow.
  Release cosmos_release(std::string_view folder) const;
};

Deployment read_deployment(Inputs& inputs, const std::vector<std::string>& files);

}  // namespace pipelint::airflow
