// What rendering one file of a dbt project shows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/deferred.h"
#include "base/finding.h"
#include "base/source.h"
#include "base/value.h"
#include "dbt/render/faults.h"

namespace pipelint::dbt {

// When a call is made, surest first.
enum class Reach {
  Always,            // while dbt parses: it is a dependency in the manifest
  UnknownCondition,  // only under a condition, or in a loop, that is not known; it may never be made
  Execute,           // only when `execute` is true, so that parsing does not see it
  Incremental,       // only when is_incremental() is true, so that parsing does not see it
};

// A ref(), a source(), a function(), or `this`.
struct RelationCall {
  enum class Kind { Ref, Source, This, Function };

  Kind kind = Kind::Ref;
  std::string scope;                   // a ref's project, empty when it names none; a source's name
  std::string name;                    // the model, the function, or the source's table
  std::optional<std::string> version;  // as written: "2", "1.5", "beta"
  bool is_known = true;                // false when an argument is not: the names above then mean nothing
  Reach reach = Reach::Always;

  Span span;       // the call, in the rendered file; when a macro or a var made it, the call of that
  Span made_at;    // the ref() or source() itself, wherever it stands; often equal to `span`
  Span name_span;  // the literal that gave `name`, quotes included; unset when it was computed

  bool is_hidden_from_parsing() const { return reach == Reach::Execute || reach == Reach::Incremental; }
};

// Rendered SQL. Unknown output is a hole, and relations are placeholders whose number is an index
// into Rendering::relations, both spelt as lang/sql defines.
struct RenderedSql {
  struct Segment {
    uint32_t offset = 0;    // in `text`; it reaches to the next segment
    bool in_place = false;  // `span` holds the same bytes
    Span span;              // in the rendered file: the text itself, or the outermost expression that gave it
  };

  // Text that stands as it is in a macro.
  struct Copy {
    uint32_t offset = 0;  // in `text`
    uint32_t size = 0;
    uint32_t source = 0;  // its offset in the file
    FileId file;          // unset for what lies in none: a stand-in for one of dbt's macros, a hook, a var
  };

  std::string text;
  std::vector<Segment> segments;
  std::vector<Copy> copies;

  const Segment* segment_holding(size_t begin, size_t end) const;  // null if no one does
  const Copy* copy_at(size_t offset) const;                        // may be null

  // Where the bytes [begin, end) of `text` come from.
  Span origin(size_t begin, size_t end) const;
};

// A call, written in the rendered file, of a macro of the project or of an installed package.
struct MacroCall {
  Span span;        // the macro's name at the call, with its package if written
  Span definition;  // its name where it is defined
  uint32_t positional = 0;
};

struct HookText {
  std::optional<std::string> sql;  // nothing when it may be another by the time that it runs
  Span span;
  bool is_post = false;
};

// One model, snapshot, singular test or analysis.
struct Rendering {
  Located<std::string> name;  // a snapshot block's name; else RenderRequest::name, at the file as a whole

  // What config() set, as mappings to apply in order: a key that is set again goes into the next.
  // Keys are as written (`post_hook`, `post-hook`). Values set under an unknown condition are unknown.
  std::vector<Value> configs;
  bool configs_complete = true;  // false when keys may be missing: config(**unknown), or rendering gave up

  std::vector<RelationCall>
      relations;                   // in order of first call, those in hooks too; one for each place and name
  bool relations_complete = true;  // false when an unknown name, macro or loop may hide others

  std::vector<MacroCall> macro_calls;
  std::vector<Located<std::string>>
      absent_macros;  // called in vain, here or in a macro: "name", "package.name"
  JinjaFaults faults;
  Span is_incremental_call;  // the first, in the rendered file; unset when there is none

  // With is_incremental() false. Usually one text. Unknown conditions give several, which between
  // them show every arm: a fact about the SQL is known only if it holds in all. Empty when there is no
  // SQL to be had: a Python model, a syntax error, a budget passed.
  Deferred<std::vector<RenderedSql>> sql;

  // The same with is_incremental() true; empty when that changes nothing.
  Deferred<std::vector<RenderedSql>> incremental_sql;

  // The post-hooks, inherited ones first, as rendered while dbt parses. Unknown conditions give several
  // texts for one hook.
  std::vector<RenderedSql> post_hooks;
  std::vector<HookText> hook_texts;  // of the pre-hooks and post-hooks, inherited ones first

  // Why each hole, unknown condition and unknown name is there, at its place in the rendered file.
  // Most cost no fact (a hole in a WHERE clause): report them where something did stay unknown.
  Deferred<std::vector<Unseen>> unknowns;

  const std::vector<RenderedSql>& sql_of_later_runs() const {
    return incremental_sql->empty() ? *sql : *incremental_sql;
  }
};

struct RenderedFile {
  SourcePtr source;                         // null when there is no such file
  std::optional<SyntaxError> jinja_error;   // for jinja/syntax-error
  std::optional<SyntaxError> python_error;  // for python/syntax-error
  std::vector<Unseen> unseen;               // always worth reporting: unreadable, past a budget

  // One for each snapshot block of a snapshot file, else exactly one. A broken file keeps its
  // nodes, with nothing complete.
  std::vector<Rendering> nodes;

  Hash identity = 0;  // of all that it was rendered from
};

}  // namespace pipelint::dbt
