// The inside of trace(). Names here are in lower case, and point into the SQL or the tracer's arena.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/arena.h"
#include "base/text.h"
#include "lang/sql/ast.h"
#include "lang/sql/lineage.h"

namespace pipelint::sql {

struct ValueOrigin {
  RelationIndex relation = 0;
  std::string_view column;
  Flow flow = Flow::Same;
};

// What is known of an expression's value. Values are shared, so that a `*` copies little.
struct Value {
  std::span<const ValueOrigin> origins;
  // The values that this one rises with, so that to bound them is to bound it. None: just itself.
  std::span<const Value* const> bases;
  std::string_view type;
  bool traced = true;
  bool constant = false;
  bool never_null = false;
  bool surrogate_key = false;
  bool truncated_time = false;
  bool summary = false;  // comes from min, max or a subquery, as a watermark does
};

using Values = std::vector<const Value*>;

// A column of a table. It has no name when the warehouse or a hole chooses one.
struct Slot {
  std::string_view name;
  const Value* value = nullptr;
  Name spelling;
  Range item;
  Range definition;
  std::string_view renamed_from;
  bool direct = false;  // only stars lie between it and a relation, so to name it is to read that relation
};

// A relation whose columns stars have brought into a table.
struct Pass {
  RelationIndex relation = 0;
  std::vector<std::string_view> except;
  bool open = false;      // it has columns that are not known
  bool mixed = false;     // a union adds other values to them
  bool optional = false;  // a union by name: another branch may supply a column
};

struct Table {
  std::vector<Slot> slots;
  std::vector<Pass> passes;
  std::optional<Gap> gap;       // there are more columns than slots
  bool opaque = false;          // and not all of those come from `passes`
  const Value* rest = nullptr;  // the value of any column without a slot, when it is known

  bool is_relation = false;    // a table outside the query, as it is
  bool may_expand = false;     // a slot may stand for several columns
  bool repeats_names = false;  // set for a table of a FROM clause
  bool may_merge = false;      // two slots of one name may be one column

  bool has(std::string_view name) const;
  bool is_closed() const;  // every column's name is known
};

// A table of a FROM clause.
struct Binding {
  std::string_view name;
  const Table* table = nullptr;
  const Source* source = nullptr;
  bool nullable = false;  // an outer join may fill it with nulls
};

// The part of a select that is being traced.
enum class Clause : uint8_t { From, Join, Items, Where, GroupBy, Having, Other };

struct Scope {
  const Scope* outer = nullptr;
  std::vector<Binding> bindings;
  std::span<const SelectItem> items;
  const Table* output = nullptr;     // the items so far
  const SelectItem* item = nullptr;  // the one being traced
  Clause clause = Clause::From;
  bool may_hide_tables = false;  // a qualifier that no binding answers to may still be right
};

class Tracer {
 public:
  Tracer(std::string_view sql, const TraceOptions& options)
      : sql_(sql), lower_sql_(to_lower(sql)), options_(options) {}

  Lineage trace_statement(const Query& query);

 private:
  struct CteBinding {
    const Cte* cte = nullptr;
    const Table* table = nullptr;       // null while its first branch is being traced
    const CteBinding* owner = nullptr;  // the CTE inside which it is defined
    bool used = false;
    bool is_named = false;  // by any FROM clause, used or not
    std::vector<CteBinding*> uses;
    std::pair<size_t, size_t> unresolved;  // its part of the result's lists
    std::pair<size_t, size_t> reads;
    std::pair<size_t, size_t> faults;
  };

  // A table without a schema that is no CTE.
  struct BareTable {
    Name name;
    const CteBinding* reader = nullptr;
  };

  // What a search for a name that is in no slot came across.
  struct Search {
    std::string_view name;
    std::vector<const Pass*> passes;
    std::vector<const Pass*> open;  // those of the passes that are
    std::vector<const Table*> tables;
    const Value* rest = nullptr;
    size_t opaque = 0;
    bool unnamed = false;

    bool is_open() const { return opaque > 0 || !open.empty(); }
  };

  // lineage.cpp
  std::string_view lower(std::string_view text);
  Span locate(Range range) const;
  Gap gap_at(Range range, Gap::Kind kind) const;
  bool spend(size_t steps);  // false once the budget is gone
  bool spend_copies(size_t count);
  Column publish(const Slot& slot) const;
  std::vector<std::string> bounded_names(const Table& table) const;

  // trace_query.cpp
  Table unknown_table(Range range, Gap::Kind kind = Gap::Kind::Unparsed) const;
  const Table* keep(Table table);
  Table trace_query(const Query& query, const Scope* outer, CteBinding* defines = nullptr);
  CteBinding* trace_cte(const Cte& cte, const Scope* outer);
  void note_use(CteBinding& cte);
  void forget_unused(const std::vector<CteBinding*>& ctes);
  Table trace_rows(const Query& query, const Scope* outer);
  Table trace_set(const Query& query, const Scope* outer, CteBinding* defines);
  void unite_by_position(Table& table, const Table& branch, std::vector<Values>& values);
  void unite_by_name(Table& table, const Table& branch, std::vector<Values>& values);
  Table renamed(Table table, Names names);

  // trace_select.cpp
  Table trace_select(const Select& select, Exprs order_by, const Scope* outer);
  Slot trace_item(const SelectItem& item, const Scope& scope);
  Name implicit_name(const Expr& expression) const;
  Slot named_slot(const Name& name, const Value* value, Range item);
  Table expand_star(const Star& star, Range range, const Scope& scope);
  Table star_input(const Star& star, Range range, const Scope& scope);
  void apply_star_placeholder(const Star& star, Table& table);
  Table joined_table(std::span<const Binding> bindings);
  void append(Table& table, const Table& more, bool nullable = false);
  static void remove_column(Table& table, std::string_view name);

  // trace_from.cpp
  void bind_sources(std::span<const Source> sources, Scope& scope);
  void bind_source(const Source& source, Scope& scope);
  const Table* source_table(const Source& source, const Scope& scope);
  const Table* named_table(const Source& source, const Scope& scope);
  const Table* relation_table(Relation relation);
  void trace_using(const Name& name, const Scope& scope, size_t first_joined);

  // trace_table_functions.cpp
  Table function_table(const Source& source, const Scope& scope);
  Table element_table(const Source& source, const Value* element, bool is_scalar);
  Table pivot_table(const Source& source, const Scope& scope);
  void add_pivoted(const Source& source, const Scope& input, Table& table);
  void add_unpivoted(const Source& source, const Scope& input, Table& table);

  // trace_names.cpp
  bool has_dotted_fields() const;
  bool sees_aliases(const Scope& scope) const;
  bool may_be_alias(const Scope& scope, std::string_view name) const;
  Slot resolve(Names path, Range range, const Scope& scope);
  std::optional<Slot> resolve_qualified(Names path, Range range, const Scope& scope);
  Slot resolve_name(const Name& name, Range range, const Scope& scope);
  Slot resolve_in(std::span<const Binding> bindings, const Name& name, Range range);
  std::optional<Slot> find_slot(std::span<const Binding> bindings, Search& search, Range range);
  std::optional<Slot> find_alias(const Scope& scope, const Search& search);
  bool is_in_reach(const Scope* scope, std::string_view name);
  Slot settle(const Search& search, const Name& name, Range range, bool may_be_certain);
  std::vector<std::string> similar_names(const Search& search);
  const Binding* find_binding(std::string_view name, const Scope& scope, std::string_view column = {});
  std::string_view table_name(uint32_t placeholder);
  const Value* relation_value(RelationIndex relation, std::string_view column);

  // trace_faults.cpp
  Fault& report(FaultKind kind, std::string_view name, Range range, std::string message, std::string help);
  void check_select(const Select& select, Exprs order_by, const Scope& scope);
  void check_ambiguity(std::span<const Binding> bindings, const Name& name, Range range);
  bool must_be_column(std::string_view name, const Scope& scope);
  bool check_qualifier(Names path, const Scope& scope);
  bool may_hide_tables(const Binding& binding) const;
  void check_binding(const Binding& binding, Scope& scope);
  void check_bare_tables();
  bool reads_same_tables(const Query& a, const Query& b);
  void check_branch(const Query& first, const Table& table, const Query& branch, const Table& other);
  void check_output(const Query& query, const Table& table);

  // trace_value.cpp
  const Value* make(const Value& value) { return arena_.make<Value>(value); }
  const Value* trace_value(const Expr& expression, const Scope& scope);
  Values trace_values(Exprs expressions, const Scope& scope);
  const Value* trace_operator(const Expr& expression, const Scope& scope);
  Values trace_arguments(const Expr& call, const Scope& scope);
  const Value* trace_call(const Expr& call, const Scope& scope);
  const Value* trace_cast(const Expr& cast, const Scope& scope);
  const Value* trace_subquery(const Query& query, const Scope& scope);
  Value combine(const Values& inputs, Flow flow, const Values& controls = {});
  std::span<const Value* const> bases_of(const Values& values);
  const Value* unite(const Values& branches);
  const Value* derive(const Value* value) { return make(combine({value}, Flow::Derived)); }
  const Value* or_null(const Value* value);
  void trace_filter(const Expr& condition, const Scope& scope, bool is_inner);
  void note_join(const Value& left, const Value& right, Range range, bool is_inner);
  void note_lower_bound(const Value* value, const Value& bound);

  std::string_view sql_;
  std::string lower_sql_;
  const TraceOptions& options_;
  Arena arena_;
  Lineage result_;
  size_t steps_ = 0;
  size_t check_steps_ = 0;  // a budget of their own, so that checks cannot cost a query its lineage
  Range context_;           // the select that is being traced
  std::vector<BareTable> bare_tables_;
  std::vector<ValueOrigin> gathered_origins_;  // combine()'s, kept for its memory
  const Value unknown_{.traced = false};

  std::deque<Table> tables_;
  std::map<std::pair<std::optional<uint32_t>, std::string>, const Table*> relation_tables_;
  std::map<std::pair<RelationIndex, std::string_view>, const Value*> relation_values_;
  std::unordered_set<const Value*> bounded_;

  std::deque<CteBinding> ctes_;
  std::unordered_map<std::string_view, std::vector<CteBinding*>> ctes_in_reach_;  // the innermost last
  CteBinding* current_cte_ = nullptr;
  std::vector<std::string_view> parameters_;  // of the lambdas around the expression
  const Name* keyword_ = nullptr;             // an argument that may be a keyword of its function
  size_t opaque_depth_ =
      0;  // above zero inside what was not understood, where a name may be no column at all
};

}  // namespace pipelint::sql
