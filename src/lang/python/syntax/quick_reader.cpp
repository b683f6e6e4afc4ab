#include "lang/python/syntax/quick_reader.h"

#include "base/text.h"
#include "lang/python/syntax/quick_expressions.h"

namespace pipelint::python::syntax {
namespace {

// The scanner has bounded how deep blocks go.
class QuickStatements : public QuickExpressions {
 public:
  using QuickExpressions::QuickExpressions;

  Concrete module() {
    const Start from = start();
    statements(0);
    if (kind() != Kind::FileEnd) throw Unusual();
    finish(Rule::Other, from);
    return last();
  }

 private:
  void statements(size_t column) {
    while (kind() != Kind::FileEnd && indent() == column) {
      if (!compound_statement()) simple_line();
    }
  }

  void block() {
    const size_t outer = indent();
    expect(":");
    const bool is_on_same_line = kind() < Kind::LineEnd;
    if (!is_on_same_line) end_line();
    if (!is_on_same_line && indent() <= outer) throw Unusual();
    const Start from = start();
    is_on_same_line ? simple_line() : statements(indent());
    if (indent() > outer) throw Unusual();
    finish(Rule::Block, from);
  }

  bool compound_statement() {
    if (kind() != Kind::Keyword && !is("@")) return false;
    const Start from = start();
    const size_t column = indent();
    if (is("@")) {
      decorated(from);
    } else if (accept("if")) {
      if_statement(from, column);
    } else if (accept("while")) {
      named_expression();
      loop_body(Rule::WhileStatement, from, column);
    } else if (accept("try")) {
      try_statement(from, column);
    } else if (accept("class")) {
      class_definition(from);
    } else {
      return perhaps_async(from, column);
    }
    return true;
  }

  bool perhaps_async(Start from, size_t column) {
    const bool is_async = accept("async");
    if (accept("def")) {
      function_definition(from);
    } else if (accept("with")) {
      with_statement(from);
    } else if (accept("for")) {
      list_of(&QuickExpressions::target);
      expect("in");
      list_of(&QuickExpressions::expression);
      loop_body(Rule::ForStatement, from, column);
    } else {
      if (is_async) throw Unusual();
      return false;
    }
    return true;
  }

  bool continues_with(std::string_view keyword, size_t column) {
    return indent() == column && accept(keyword);
  }

  void last_clause(std::string_view keyword, Rule rule, size_t column) {
    const Start from = start();
    if (!continues_with(keyword, column)) return;
    block();
    finish(rule, from);
  }

  void if_statement(Start from, size_t column) {
    named_expression();
    block();
    for (Start clause = start(); continues_with("elif", column); clause = start()) {
      named_expression();
      block();
      finish(Rule::ElifClause, clause);
    }
    last_clause("else", Rule::ElseClause, column);
    finish(Rule::IfStatement, from);
  }

  void loop_body(Rule rule, Start from, size_t column) {
    block();
    last_clause("else", Rule::ElseClause, column);
    finish(rule, from);
  }

  void try_statement(Start from, size_t column) {
    block();
    for (Start clause = start(); continues_with("except", column); clause = start()) {
      if (!is(":")) {
        primary();
        if (accept("as")) name();
      }
      block();
      finish(Rule::ExceptClause, clause);
    }
    last_clause("else", Rule::ElseClause, column);
    last_clause("finally", Rule::FinallyClause, column);
    finish(Rule::TryStatement, from);
  }

  // A parenthesis there may also start a manager's expression, which is left to tree-sitter.
  void with_statement(Start from) {
    const Start clause = start();
    const bool is_bracketed = accept("(");
    bool has_alias = false;
    do {
      has_alias |= with_item();
    } while (accept(",") && !(is_bracketed && is(")")));
    if (is_bracketed && (!has_alias || !accept(")"))) throw Unusual();
    finish(Rule::Other, clause);
    block();
    finish(Rule::WithStatement, from);
  }

  bool with_item() {
    const Start from = start();
    primary();
    const bool has_alias = accept("as");
    if (const Start alias = start(); has_alias) {
      primary();
      finish(Rule::Other, alias);
      finish(Rule::AsPattern, from);
    }
    finish(Rule::Other, from);
    return has_alias;
  }

  void decorated(Start from) {
    const size_t column = indent();
    for (Start line = start(); accept("@"); line = start()) {
      expression();
      finish(Rule::Other, line);
      end_line();
      if (indent() != column) throw Unusual();
    }
    if (!is("def") && !is("class") && !is("async")) throw Unusual();
    compound_statement();
    if (last().rule != Rule::FunctionDefinition && last().rule != Rule::ClassDefinition) throw Unusual();
    finish(Rule::DecoratedDefinition, from);
  }

  void function_definition(Start from) {
    name();
    const Start header = start();
    expect("(");
    parameters(")");
    expect(")");
    finish(Rule::Other, header);
    if (accept("->")) annotation();
    block();
    finish(Rule::FunctionDefinition, from);
  }

  void class_definition(Start from) {
    name();
    if (is("(")) argument_list();
    if (last().rule == Rule::GeneratorExpression) throw Unusual();
    block();
    finish(Rule::ClassDefinition, from);
  }

  void simple_line() {
    const Start from = start();
    finish(simple_statement(), from);
    end_line();
  }

  // Reads its children.
  Rule simple_statement() {
    if (kind() != Kind::Keyword || starts_expression() || is("yield")) return expression_statement();
    const std::string_view keyword = token();
    advance();
    if (keyword == "from") return import_from();
    if (keyword == "import") {
      do {
        imported_name();
      } while (accept(","));
      return Rule::ImportStatement;
    }
    if (keyword == "return") {
      if (starts_expression()) list_of(&QuickExpressions::expression);
      return Rule::ReturnStatement;
    }
    if (keyword == "raise" || keyword == "assert") {
      if (keyword == "raise" && !starts_expression()) return Rule::RaiseStatement;
      expression();
      if (accept(keyword == "raise" ? "from" : ",")) expression();
      return keyword == "raise" ? Rule::RaiseStatement : Rule::AssertStatement;
    }
    if (keyword == "del") {
      list_of(&QuickExpressions::primary);
      return Rule::DeleteStatement;
    }
    if (keyword == "global" || keyword == "nonlocal") {
      do {
        name();
      } while (accept(","));
      return keyword == "global" ? Rule::GlobalStatement : Rule::NonlocalStatement;
    }
    if (!is_one_of(keyword, {"pass", "break", "continue"})) throw Unusual();
    return keyword == "pass"    ? Rule::PassStatement
           : keyword == "break" ? Rule::BreakStatement
                                : Rule::ContinueStatement;
  }

  Rule expression_statement() {
    const Start from = start();
    value();
    const Rule first = last().rule;
    if (is("=")) {
      assignment(from, 0);
    } else if (kind() == Kind::Sign) {
      if (first != Rule::Identifier && first != Rule::Attribute && first != Rule::Subscript) throw Unusual();
      is(":") ? annotated_assignment(from) : augmented_assignment(from);
    } else if (first == Rule::ExpressionList || first == Rule::ListSplat) {
      throw Unusual();
    }
    return Rule::ExpressionStatement;
  }

  void assignment(Start from, size_t earlier_targets) {
    constexpr size_t kMostTargets = 20;
    if (earlier_targets == kMostTargets) throw Unusual();
    advance();
    const Start rest = start();
    value();
    if (is("=")) assignment(rest, earlier_targets + 1);
    finish(Rule::Assignment, from);
  }

  void annotated_assignment(Start from) {
    advance();
    annotation();
    if (accept("=")) value();
    finish(Rule::Assignment, from);
  }

  void augmented_assignment(Start from) {
    if (!is_one_of(token(), {"+=", "-=", "*=", "/=", "//=", "%=", "**=", "@=", "<<=", ">>=", "&=", "|="}))
      throw Unusual();
    advance();
    value();
    finish(Rule::AugmentedAssignment, from);
  }

  void dotted_name() {
    const Start from = start();
    do {
      name();
    } while (accept("."));
    finish(Rule::DottedName, from);
  }

  void imported_name() {
    const Start from = start();
    dotted_name();
    if (!accept("as")) return;
    name();
    finish(Rule::AliasedImport, from);
  }

  void imported_module() {
    const Start from = start();
    if (kind() == Kind::Name) return dotted_name();
    if (!is(".") && !is("...")) throw Unusual();
    while (is(".") || is("...")) advance();
    finish(Rule::Other, from);
    if (!is("import")) dotted_name();
    finish(Rule::RelativeImport, from);
  }

  Rule import_from() {
    const bool is_future = is("__future__");
    imported_module();
    if (is_future && last().size() > 1) throw Unusual();
    expect("import");
    if (const Start from = start(); !is_future && accept("*")) {
      finish(Rule::Other, from);
      return Rule::ImportFromStatement;
    }
    const bool is_bracketed = accept("(");
    do {
      imported_name();
    } while (accept(",") && !(is_bracketed && is(")")));
    if (is_bracketed) expect(")");
    return is_future ? Rule::FutureImportStatement : Rule::ImportFromStatement;
  }
};

}  // namespace

std::optional<Concrete> read_quickly(std::string_view plain, Arena& arena) {
  try {
    Concrete module = QuickStatements(plain, arena).module();
    module.end = static_cast<uint32_t>(plain.size());
    return module;
  } catch (const Unusual&) {
    return std::nullopt;
  }
}

}  // namespace pipelint::python::syntax
