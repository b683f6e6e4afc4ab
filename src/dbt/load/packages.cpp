#include "dbt/load/packages.h"

#include "base/path.h"
#include "base/text.h"
#include "dbt/known_packages.h"

namespace pipelint::dbt {
namespace {

std::string_view without_dbt(std::string_view name) {
  if (name.starts_with("dbt_")) name.remove_prefix(4);
  if (name.ends_with("_dbt")) name.remove_suffix(4);
  return name;
}

// A repository is often named dbt-audit-helper when its project is audit_helper.
bool may_be_named(const ListedPackage& listed, std::string_view name) {
  if (listed.kind == ListedPackage::Kind::Hub) return equals_ignoring_case(listed.name, name);
  return equals_ignoring_case(without_dbt(listed.name), without_dbt(name));
}

AbsentPackage absent_package(const ListedPackage& listed) {
  for (const std::string_view name : macro_packages()) {
    const bool is_it = listed.name == name || (listed.kind == ListedPackage::Kind::Other &&
                                               listed.name == "dbt_" + std::string(name));
    if (is_it && listed.kind != ListedPackage::Kind::Local) return {std::string(name), listed.span, false};
  }
  return {listed.name, listed.span, true, listed.kind == ListedPackage::Kind::Hub};
}

class PackageFinder {
 public:
  PackageFinder(Inputs& inputs, const Settings& settings) : inputs_(inputs), settings_(settings) {}

  FoundPackages find(std::shared_ptr<const Layout> root) && {
    const std::string install_path = root->install_path;
    found_.present.push_back(std::move(root));
    add_local_packages();
    const size_t first_installed = found_.present.size();
    const std::vector<std::string> installed = folders_in(install_path);
    for (const std::string& folder : installed) add(folder);
    add_absent_packages(first_installed);
    if (install_path != found_.present.front()->folder) add_empty_packages(installed);
    return std::move(found_);
  }

 private:
  std::vector<std::string> folders_in(const std::string& path) {
    std::vector<std::string> folders;
    if (paths::leaves_root(path)) return folders;
    for (const FolderEntry& entry : inputs_.list(path)->entries) {
      if (entry.kind == EntryKind::Folder) folders.push_back(paths::join(path, entry.name));
    }
    return folders;
  }

  void add(const std::string& folder) {
    if (inputs_.kind(paths::join(folder, "dbt_project.yml")) != EntryKind::File) return;
    auto layout = read_layout(inputs_, settings_, folder);
    if (layout->name.empty()) {
      found_.complete = false;
    } else if (std::none_of(found_.present.begin(), found_.present.end(),
                            [&](const auto& other) { return other->name == layout->name; })) {
      found_.present.push_back(std::move(layout));
    }
  }

  void add_local_packages() {
    for (size_t next = 0; next < found_.present.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
      const auto layout = found_.present[next];
      for (const ListedPackage& listed : layout->packages) {
        if (listed.has_folder) add(listed.folder);
      }
    }
  }

  void add_absent_packages(size_t first_installed) {
    std::vector<bool> claimed(found_.present.size());
    std::vector<const ListedPackage*> unmatched;
    for (const auto& layout : found_.present) {
      if (!layout->packages_complete) found_.complete = false;
      for (const ListedPackage& listed : layout->packages) {
        const auto match = std::find_if(found_.present.begin(), found_.present.end(), [&](const auto& other) {
          if (listed.has_folder && listed.folder == other->folder) return true;
          return other != found_.present.front() && may_be_named(listed, other->name);
        });
        if (match == found_.present.end()) {
          unmatched.push_back(&listed);
        } else {
          claimed[match - found_.present.begin()] = true;
        }
      }
    }
    // A git package's address need not show its name, so installed ones that nothing lists stand for them.
    const auto unclaimed =
        std::count(claimed.begin() + static_cast<ptrdiff_t>(first_installed), claimed.end(), false);
    const auto is_nameless = [](const ListedPackage* listed) {
      return listed->kind != ListedPackage::Kind::Hub;
    };
    if (std::count_if(unmatched.begin(), unmatched.end(), is_nameless) <= unclaimed) {
      std::erase_if(unmatched, is_nameless);
    }
    for (const ListedPackage* listed : unmatched) found_.absent.push_back(absent_package(*listed));
  }

  // A package that is committed as a git submodule, and is not checked out.
  void add_empty_packages(const std::vector<std::string>& installed) {
    for (const std::string& folder : installed) {
      const std::string_view name = paths::file_name(folder);
      if (name.starts_with('.') || !inputs_.list(folder)->entries.empty()) continue;
      AbsentPackage package =
          absent_package({.name = replace_all(name, "-", "_"), .span = {found_.present.front()->file}});
      if (std::ranges::count(found_.absent, package.name, &AbsentPackage::name) == 0)
        found_.absent.push_back(std::move(package));
    }
  }

  Inputs& inputs_;
  const Settings& settings_;
  FoundPackages found_;
};

}  // namespace

FoundPackages find_packages(Inputs& inputs, const Settings& settings, std::shared_ptr<const Layout> root) {
  return PackageFinder(inputs, settings).find(std::move(root));
}

}  // namespace pipelint::dbt
