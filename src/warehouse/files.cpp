#include "warehouse/files.h"

#include <map>

#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "lang/sql/lexer.h"
#include "warehouse/templates.h"
#include "warehouse/terraform_values.h"

namespace pipelint::warehouse {
namespace {

// What a quick look at a file's words shows.
struct Prescan {
  bool may_be_snowflake = false;
  bool may_be_iceberg = false;
  bool defines_or_merges = false;
  bool grants_to_roles = false;
  std::string problem;  // why the file cannot be read
};

Prescan prescan_of(const SourceFile& file) {
  const std::string text = to_lower(file.text);
  Prescan prescan{.problem = file.problem};
  std::string_view previous;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_word_char)) != text.end();) {
    const auto end = std::find_if_not(at, text.end(), is_word_char);
    const std::string_view word(&*at, static_cast<size_t>(end - at));
    const bool is_created = previous == "create" || previous == "replace" || previous == "alter";
    prescan.may_be_snowflake |=
        is_created ? is_one_of(word, {"task", "pipe", "stream", "hybrid", "dynamic", "transient"})
                   : is_one_of(word, {"timestamp_ntz", "timestamp_ltz", "timestamp_tz", "external_volume"});
    prescan.grants_to_roles |= word == "role" && is_one_of(previous, {"to", "from"});
    prescan.may_be_iceberg |= is_one_of(word, {"iceberg", "expire_snapshots", "tblproperties"});
    prescan.defines_or_merges |= is_one_of(word, {"create", "alter", "drop", "merge", "expire_snapshots"});
    previous = word;
    at = end;
  }
  return prescan;
}

enum class Stage { Loose, Versioned, Repeatable, Undo };

bool has_folder(std::string_view path, std::initializer_list<std::string_view> names) {
  const std::string folder = to_lower(paths::parent(path));
  const std::vector<std::string_view> parts = split(folder, '/');
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return is_one_of(part, names); });
}

// The version of Flyway's and schemachange's `V1.2__name.sql`; else empty.
std::string_view version_in(std::string_view name, char prefix) {
  const size_t end = name.find("__");
  const bool is_named =
      name.size() > 1 && to_upper(name[0]) == prefix && is_digit(name[1]) && end != std::string_view::npos;
  return is_named ? name.substr(1, end - 1) : std::string_view();
}

Stage stage_of(std::string_view path) {
  const std::string name = to_upper(paths::file_name(path));
  if (!version_in(name, 'V').empty()) return Stage::Versioned;
  if (name.starts_with("R__") || name.starts_with("A__")) return Stage::Repeatable;
  const bool undoes = !version_in(name, 'U').empty() || name == "DOWN.SQL" || name.ends_with(".DOWN.SQL") ||
                      name.ends_with("ROLLBACK.SQL") ||
                      has_folder(path, {"revert", "rollback", "rollbacks", "undo"});
  return undoes ? Stage::Undo : Stage::Loose;
}

// With each number padded, so that text order is natural order.
std::string natural_key(std::string_view text) {
  constexpr size_t kWidth = 20;
  std::string key;
  while (!text.empty()) {
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits > 0) key.append(kWidth - std::min(digits, kWidth), '0');
    key += text.substr(0, std::max<size_t>(digits, 1));
    text.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

std::string order_key(std::string_view path) {
  const Stage stage = stage_of(path);
  const std::string version = replace_all(version_in(paths::file_name(path), 'V'), "_", ".");
  return static_cast<char>('0' + static_cast<int>(stage)) + natural_key(version) + " " + natural_key(path);
}

// Rows of data define nothing, and their syntax trees would take thirty times their size.
MappedText without_rows(MappedText text) {
  const std::vector<sql::Range> runs = sql::find_inserted_rows(text.text(), sql::Dialect::Snowflake);
  if (runs.empty()) return text;
  MappedText rest;
  size_t copied = 0;
  for (const sql::Range run : runs) {
    rest.append(text, copied, run.begin);
    copied = run.end;
  }
  rest.append(text, copied);
  return rest;
}

std::shared_ptr<const Script> parse_file(Inputs& inputs, const std::string& path) {
  return inputs.unit<Script>(path, [&](Inputs& own) {
    MappedText text = expand_in_sql(MappedText(*own.read(path)), {});
    return parse_script(without_rows(std::move(text)), sql::Dialect::Snowflake);
  });
}

SqlFile describe_file(const std::string& path, std::shared_ptr<const Script> script) {
  const Stage stage = stage_of(path);
  const bool runs_once =
      stage == Stage::Versioned || (stage == Stage::Loose && has_folder(path, {"migrations", "migration"}));
  const bool is_ordered = runs_once || stage == Stage::Repeatable || is_digit(paths::file_name(path)[0]);
  return {FileId(path), is_ordered ? Order::Migration : Order::Loose, runs_once, std::move(script)};
}

void read_sql(Inputs& inputs, const std::vector<std::string>& paths, Files& files,
              std::vector<std::string>& role_files) {
  std::vector<Prescan> prescans(paths.size());
  std::vector<std::shared_ptr<const Script>> scripts(paths.size());
  parallel_for(paths.size(), [&](size_t index) {
    prescans[index] = *inputs.unit<Prescan>(paths[index], [&](Inputs& own) {
      const SourcePtr file = own.read(paths[index]);
      return file ? prescan_of(*file) : Prescan();
    });
    const Prescan& prescan = prescans[index];
    if (prescan.may_be_snowflake || (prescan.may_be_iceberg && prescan.defines_or_merges)) {
      scripts[index] = parse_file(inputs, paths[index]);
    }
  });
  for (size_t index = 0; index < paths.size(); ++index) {
    if (prescans[index].grants_to_roles) role_files.push_back(paths[index]);
    if (!prescans[index].problem.empty())
      files.unseen.push_back({{FileId(paths[index])}, "the file " + prescans[index].problem});
  }
  for (const auto& script : scripts) files.sql_is_snowflake |= script && script->shows_snowflake;
  const bool has_iceberg = std::any_of(prescans.begin(), prescans.end(),
                                       [](const Prescan& prescan) { return prescan.may_be_iceberg; });
  if (!files.sql_is_snowflake && !has_iceberg) return;
  parallel_for(paths.size(), [&](size_t index) {
    if (!scripts[index] && prescans[index].defines_or_merges)
      scripts[index] = parse_file(inputs, paths[index]);
  });
  std::map<std::string, size_t> in_order;
  for (size_t index = 0; index < paths.size(); ++index) {
    if (scripts[index]) in_order[order_key(paths[index]) + paths[index]] = index;
  }
  for (const auto& [key, index] : in_order) files.sql.push_back(describe_file(paths[index], scripts[index]));
}

// Terraform's first, and then those of the scripts in their order.
void read_grants(Inputs& inputs, std::vector<std::string> paths, Files& files) {
  for (const auto& module : files.terraform)
    files.grants.insert(files.grants.end(), module->grants.begin(), module->grants.end());
  std::ranges::stable_sort(paths, {}, order_key);
  for (const std::string& path : paths) {
    const SqlFile file = describe_file(path, parse_file(inputs, path));
    const size_t known = files.grants.size();
    add_grants(file.script->steps, files.grants);
    if (!file.script->unseen.empty()) files.grants.push_back(unknown_grant({file.file}));
    for (Grant& grant : std::span(files.grants).subspan(known))
      grant.is_in_migration = file.order == Order::Migration;
  }
}

}  // namespace

bool may_define(std::string_view path) {
  return terraform::is_module_file(path) || paths::has_extension(path, ".sql") ||
         paths::has_extension(path, ".ddl");
}

Files read_files(Inputs& inputs, const std::vector<std::string>& paths, bool known_snowflake) {
  Files files{.sql_is_snowflake = known_snowflake};
  StringSet included;
  for (const auto& [folder, members] : terraform::by_folder(paths)) {
    const TerraformModule& module = *files.terraform.emplace_back(read_terraform(inputs, members));
    included.insert(module.included.begin(), module.included.end());
    files.unseen.insert(files.unseen.end(), module.unseen.begin(), module.unseen.end());
  }
  std::vector<std::string> sql_paths = paths;
  std::erase_if(sql_paths, [&](const std::string& path) {
    return terraform::is_module_file(path) || included.contains(path) || stage_of(path) == Stage::Undo;
  });
  std::vector<std::string> role_files;
  read_sql(inputs, sql_paths, files, role_files);
  read_grants(inputs, std::move(role_files), files);
  for (const SqlFile& file : files.sql) {
    files.unseen.insert(files.unseen.end(), file.script->unseen.begin(), file.script->unseen.end());
  }
  return files;
}

void apply_files(const Files& files, CatalogBuilder& builder) {
  for (const auto& module : files.terraform) {
    for (const Table& table : module->catalog.tables) builder.add(table, Order::Loose);
    for (const Routine& routine : module->catalog.routines) builder.add(routine);
    for (const Stream& stream : module->catalog.streams) builder.add(stream);
    for (const auto& [container, seconds] : module->retentions) builder.set_retention(container, seconds);
    for (const Script& script : module->scripts) builder.apply(script, Order::Loose, true);
  }
  for (const SqlFile& file : files.sql) builder.apply(*file.script, file.order, files.sql_is_snowflake);
  for (const auto& module : files.terraform) {
    for (const auto& [table, column] : module->unique_columns) builder.mark_unique(table, column);
  }
}

}  // namespace pipelint::warehouse
