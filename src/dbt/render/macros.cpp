#include "dbt/render/macros.h"

#include <algorithm>

#include "base/parallel.h"
#include "dbt/render/blocks.h"
#include "dbt/stored.h"
#include "lang/jinja/ast.h"

namespace pipelint::dbt {
namespace {

std::string macro_name(const Block& block) {
  const std::string name(block.name.value);
  return block.tag == "macro" ? name : std::string(block.tag) + "_" + name;
}

std::shared_ptr<const jinja::Template> parse_macro(const SourceFile& source, Span span) {
  return parse_jinja(source.slice(span), source.id, span.begin);
}

MacroFile parse_macro_file(SourcePtr source) {
  MacroFile file{std::move(source)};
  if (!file.source) return file;
  if (const auto problem = reading_problem(*file.source)) file.unseen.push_back(*problem);
  file.error = encoding_error(*file.source);
  const Blocks found = find_blocks(*file.source, {"macro", "test", "materialization"});
  for (const Block& block : found.blocks) {
    const bool is_closed = static_cast<bool>(block.contents);
    const Hash place =
        hash_combine(hash_text(file.source->id.path()), block.whole.begin * Hash{2} + (is_closed ? 1 : 0));
    file.macros.push_back({macro_name(block), block.name.span, block.whole, is_closed,
                           hash_combine(place, hash_text(file.source->slice(block.whole)))});
    if (!is_closed) continue;
    const auto& tree = file.macros.back().tree.edit() = parse_macro(*file.source, block.whole);
    if (!file.error) file.error = tree->error;
    if (tree->unseen) file.unseen.push_back(*tree->unseen);
  }
  if (!file.error) file.error = found.error;
  return file;
}

void save_macros(const void* result, ArchiveWriter& archive) {
  const auto& [source, macros, error, unseen] = *static_cast<const MacroFile*>(result);
  archive(source ? source->id : FileId(), error, unseen, macros.size());
  for (const auto& [name, name_span, span, is_closed, hash, tree] : macros)
    archive(name, name_span, span, is_closed, hash);
}

// Only the macros that a run calls are parsed again.
std::shared_ptr<const void> load_macros(ArchiveReader& archive, Inputs& own) {
  auto file = std::make_shared<MacroFile>();
  FileId path;
  size_t count = 0;
  archive(path, file->error, file->unseen, count);
  if (path) file->source = own.read(path.path());
  file->macros.resize(count);
  for (Macro& macro : file->macros) {
    archive(macro.name, macro.name_span, macro.span, macro.is_closed, macro.hash);
    if (macro.is_closed)
      macro.tree.defer([source = file->source, span = macro.span] { return parse_macro(*source, span); });
  }
  return file;
}

}  // namespace

const jinja::Node* Macro::definition() const {
  const jinja::Node* body = is_closed ? (*tree)->body : nullptr;
  if (body == nullptr || body->children.empty()) return nullptr;
  const jinja::Node& statement = (*body)[0];
  return statement.kind == jinja::NodeKind::Set ? &statement[1] : nullptr;
}

MacroLibrary::MacroLibrary(Inputs& inputs, const std::vector<MacroPackage>& packages,
                           std::string_view root_folder) {
  std::vector<std::pair<const std::string*, StringMap<const Macro*>*>> work;
  for (const MacroPackage& package : packages) {
    StringMap<const Macro*>& macros = packages_[package.name];
    for (const std::string& path : package.paths) work.emplace_back(&path, &macros);
  }
  files_.resize(work.size());
  parallel_for(work.size(), [&](size_t i) {
    const std::string& path = *work[i].first;
    const Storage storage{root_folder, save_macros, load_macros};
    files_[i] = inputs.unit<MacroFile>(
        path, [&](Inputs& own) { return parse_macro_file(own.read(path)); }, nullptr, &storage);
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
