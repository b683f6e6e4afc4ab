#include "dbt/render/macros.h"

#include <algorithm>

#include "base/parallel.h"
#include "dbt/render/blocks.h"
#include "lang/jinja/ast.h"

namespace pipelint::dbt {
namespace {

std::string macro_name(const Block& block) {
  const std::string name(block.name.value);
  return block.tag == "macro" ? name : std::string(block.tag) + "_" + name;
}

// Null when the block is broken.
const jinja::Node* parse_block(const Block& block, MacroFile& file) {
  if (!block.contents) return nullptr;
  const auto tree = parse_jinja(file.source->slice(block.whole), file.source->id, block.whole.begin);
  if (!file.error) file.error = tree->error;
  if (tree->unseen) file.unseen.push_back(*tree->unseen);
  if (tree->body == nullptr || tree->body->children.empty()) return nullptr;
  file.trees.push_back(tree);
  const jinja::Node& definition = (*tree->body)[0];
  return definition.kind == jinja::NodeKind::Set ? &definition[1] : nullptr;
}

std::shared_ptr<const MacroFile> parse_macro_file(SourcePtr source) {
  const auto file = std::make_shared<MacroFile>();
  file->source = std::move(source);
  if (!file->source) return file;
  if (const auto problem = reading_problem(*file->source)) file->unseen.push_back(*problem);
  file->error = encoding_error(*file->source);
  const Blocks found = find_blocks(*file->source, {"macro", "test", "materialization"});
  for (const Block& block : found.blocks) {
    const Hash place = hash_combine(hash_text(file->source->id.path()),
                                    block.whole.begin * Hash{2} + (block.contents ? 1 : 0));
    file->macros.push_back({macro_name(block), block.name.span, file.get(), parse_block(block, *file),
                            block.whole, hash_combine(place, hash_text(file->source->slice(block.whole)))});
  }
  if (!file->error) file->error = found.error;
  return file;
}

// A unit's result is moved, which the pointers from its macros to their file would not survive.
struct MacroUnit {
  std::shared_ptr<const MacroFile> file;
};

}  // namespace

MacroLibrary::MacroLibrary(Inputs& inputs, const std::vector<MacroPackage>& packages) {
  std::vector<std::pair<const std::string*, StringMap<const Macro*>*>> work;
  for (const MacroPackage& package : packages) {
    StringMap<const Macro*>& macros = packages_[package.name];
    for (const std::string& path : package.paths) work.emplace_back(&path, &macros);
  }
  files_.resize(work.size());
  parallel_for(work.size(), [&](size_t i) {
    const std::string& path = *work[i].first;
    files_[i] =
        inputs
            .unit<MacroUnit>(path, [&](Inputs& own) { return MacroUnit{parse_macro_file(own.read(path))}; })
            ->file;
  });
  for (size_t i = 0; i < work.size(); ++i) {
    for (const Macro& macro : files_[i]->macros) work[i].second->insert_or_assign(macro.name, &macro);
  }
}

const Macro* MacroLibrary::find(std::string_view package, std::string_view name) const {
  const auto macros = packages_.find(package);
  if (macros == packages_.end()) return nullptr;
  const auto found = macros->second.find(name);
  return found != macros->second.end() ? found->second : nullptr;
}

std::vector<std::string> MacroLibrary::names_in(std::string_view package) const {
  std::vector<std::string> names;
  if (const auto macros = packages_.find(package); macros != packages_.end()) {
    for (const auto& [name, macro] : macros->second) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace pipelint::dbt
