#include "lsp/navigation/symbols.h"

#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "dbt/columns/columns.h"
#include "dbt/model.h"
#include "dbt/render/macros.h"
#include "lsp/navigation/call_text.h"
#include "workspace/jinja_tags.h"

namespace pipelint::lsp {
namespace {

// A project may share files that lie outside its folder.
bool reads(const dbt::Project& project, FileId file) {
  const auto& folders = project.own().model_paths;
  const auto& macro_files = project.macros->files();
  return std::any_of(folders.begin(), folders.end(),
                     [&](const std::string& folder) { return paths::is_within(file.path(), folder); }) ||
         std::any_of(macro_files.begin(), macro_files.end(),
                     [&](const auto& macros) { return macros->source && macros->source->id == file; });
}

const dbt::Package& package_of(const dbt::Project& project, FileId file) {
  const auto installed =
      std::find_if(project.packages.begin() + 1, project.packages.end(), [&](const auto& one) {
        return paths::is_within(file.path(), one.folder) && !paths::is_within(project.folder, one.folder);
      });
  return installed != project.packages.end() ? *installed : project.own();
}

// Nothing unless the names are literals.
std::optional<dbt::RelationCall> as_relation_call(const CallText& text) {
  dbt::RelationCall call{text.is_source ? dbt::RelationCall::Kind::Source : dbt::RelationCall::Kind::Ref};
  for (const CallText::Argument& argument : text.arguments) {
    if (is_one_of(argument.keyword, {"v", "version"})) {
      call.version = argument.value;
    } else if (argument.is_quoted) {
      call.scope = std::exchange(call.name, argument.value);
    } else if (!argument.value.empty()) {
      return std::nullopt;
    }
  }
  return call;
}

class SymbolFinder {
 public:
  SymbolFinder(const dbt::Repository& repository, const dbt::Project& project, const SourceFile& file,
               size_t offset)
      : repository_(repository),
        project_(project),
        package_(package_of(project, file.id)),
        file_(file),
        cursor_(file.span(offset, offset)) {}

  // The narrowest kinds of mention come first.
  std::vector<Symbol> find() {
    for (const auto look : {&SymbolFinder::written_call, &SymbolFinder::macro_name, &SymbolFinder::entries,
                            &SymbolFinder::test_names, &SymbolFinder::rendered_calls}) {
      if (found_.empty()) (this->*look)();
    }
    return std::move(found_);
  }

 private:
  void add(Symbol symbol) {
    const auto is_same = [&](const Symbol& other) { return other.definition == symbol.definition; };
    if (std::none_of(found_.begin(), found_.end(), is_same)) found_.push_back(symbol);
  }

  void add_target(Span mention, dbt::Ref ref) {
    if (ref.state == dbt::RefState::OtherProject) ref = dbt::find_in_other_project(repository_, *ref.call);
    if (ref.node != nullptr) add({mention, ref.node->span, ref.node});
    if (ref.source != nullptr) add({mention, ref.source->entry->name.span, nullptr, ref.source});
  }

  void add_macro(Span mention, std::string_view package, std::string_view name) {
    const dbt::Macro* macro = project_.macros->find(package.empty() ? package_.name : package, name);
    if (macro == nullptr && package.empty()) macro = project_.macros->find(project_.name, name);
    if (macro != nullptr) add({mention, macro->name_span});
  }

  void written_call() {
    const auto text = call_at(file_.text, cursor_.begin);
    if (const auto call = text ? as_relation_call(*text) : std::nullopt)
      add_target(file_.span(text->begin, text->end), dbt::resolve(project_, package_, *call));
  }

  void macro_name() {
    if (!jinja_tag_at(file_, cursor_.begin)) return;
    const std::string& text = file_.text;
    const auto is_in_name = [](char c) { return is_word_char(c) || c == '.'; };
    Span span = cursor_;
    while (span.begin > 0 && is_in_name(text[span.begin - 1])) --span.begin;
    while (is_in_name(text[span.end])) ++span.end;
    if (!trim(std::string_view(text).substr(span.end)).starts_with('(')) return;
    const std::vector<std::string_view> names = split(file_.slice(span), '.');
    if (names.size() <= 2) add_macro(span, names.size() == 2 ? names.front() : "", names.back());
  }

  void columns_of(const dbt::Node& node) {
    for (const dbt::ColumnEntry* entry : node.column_entries) {
      if (!entry->name.span.contains(cursor_) || !node.columns) continue;
      const sql::Column* column = node.columns->find(entry->name.value);
      if (column != nullptr && column->item) add({entry->name.span, column->item});
    }
  }

  void entries() {
    for (const dbt::Node& node : project_.nodes) {
      for (const dbt::Entry* entry : {node.entry, node.version_entry}) {
        if (entry != nullptr && entry->name.span.contains(cursor_)) add({entry->name.span, node.span, &node});
      }
      columns_of(node);
    }
    for (const dbt::Source& source : project_.sources) {
      const Span name = source.entry->name.span;
      if (name.contains(cursor_)) add({name, name, nullptr, &source});
    }
  }

  void test_names() {
    for (const dbt::Test& test : project_.tests) {
      if (test.entry->span.contains(cursor_))
        add_macro(test.entry->span, test.entry->package, "test_" + test.entry->name);
    }
  }

  // What only rendering can tell: `this`, and a ref whose name is computed.
  void rendered_calls() {
    for (const dbt::Node& node : project_.nodes) {
      if (node.span.file != file_.id) continue;
      for (const dbt::Ref& ref : node.refs) {
        if (ref.call->made_at.contains(cursor_)) add_target(ref.call->made_at, ref);
      }
    }
  }

  const dbt::Repository& repository_;
  const dbt::Project& project_;
  const dbt::Package& package_;
  const SourceFile& file_;
  Span cursor_;
  std::vector<Symbol> found_;
};

}  // namespace

const dbt::Project* project_of(const dbt::Repository& repository, FileId file) {
  const auto& projects = repository.projects;
  for (auto project = projects.rbegin(); project != projects.rend(); ++project) {  // inner folders sort later
    if (paths::is_within(file.path(), (*project)->folder)) return project->get();
  }
  const auto reader = std::find_if(projects.begin(), projects.end(),
                                   [&](const auto& project) { return reads(*project, file); });
  return reader != projects.end() ? reader->get() : nullptr;
}

std::vector<Symbol> symbols_at(const dbt::Repository& repository, const SourceFile& file, size_t offset) {
  const dbt::Project* project = project_of(repository, file.id);
  return project != nullptr ? SymbolFinder(repository, *project, file, offset).find() : std::vector<Symbol>();
}

}  // namespace pipelint::lsp
