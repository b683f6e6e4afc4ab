#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "dbt/fix/style.h"

namespace pipelint::dbt {

// Chooses the properties file for a node that none describes.
class Placement {
 public:
  struct Place {
    const PropertiesFile* file = nullptr;  // null when the file is to be created
    std::string path;
  };

  Placement(const Project& project, const ProjectStyle& style);

  Place for_node(const Node& node) const;

 private:
  struct Folder {
    StringMap<const PropertiesFile*> files;  // by name
    const PropertiesFile* models = nullptr;  // the one that lists the most
    const PropertiesFile* snapshots = nullptr;
    size_t undescribed_nodes = 0;
  };

  const ProjectStyle& style_;
  StringMap<Folder> folders_;
  std::string extension_ = ".yml";
  std::string shared_name_ = "schema.yml";  // of a file for a whole folder
};

}  // namespace pipelint::dbt
