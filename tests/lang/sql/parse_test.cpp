#include "lang/sql/parse.h"

#include <string>

#include "support/catch.h"

using namespace pipelint;
using namespace pipelint::sql;

namespace {

// With brackets around each operator's node.
std::string bracketed(const Expr& value) {
  if (value.kind != ExprKind::Operator)
    return std::string(value.path.empty() ? value.text : value.path[0].text);
  if (value.operands.size() == 1)
    return "(" + std::string(value.text) + " " + bracketed(*value.operands[0]) + ")";
  std::string text = "(" + bracketed(*value.operands[0]);
  for (size_t i = 1; i < value.operands.size(); ++i)
    text += " " + std::string(value.path.empty() ? value.text : value.path[i - 1].text) + " " +
            bracketed(*value.operands[i]);
  return text + ")";
}

std::string tree_of(const std::string& expression, Dialect dialect = Dialect::Postgres) {
  Arena arena;
  const std::string sql = "select " + expression;
  return bracketed(*parse_query(sql, dialect, arena).select->items[0].value);
}

}  // namespace

TEST_CASE("Operators bind by their precedence") {
  CHECK(tree_of("a + b * c - d") == "(a + (b * c) - d)");
  CHECK(tree_of("a * b / c % d + e") == "((a * b / c % d) + e)");
  CHECK(tree_of("(a + b) * -c") == "((a + b) * (- c))");
  CHECK(tree_of("not a + 1 > b or c and d") == "((not ((a + 1) > b)) or (c and d))");
}

TEST_CASE("Dialects rank some operators differently") {
  CHECK(tree_of("a || b + c * d ^ e") == "(a || (b + (c * (d ^ e))))");
  CHECK(tree_of("a + b || c ^ d & e", Dialect::BigQuery) == "((a + (b || c)) ^ (d & e))");
  CHECK(tree_of("a | b << c || d + e", Dialect::Databricks) == "(a | (b << (c || d + e)))");
}

TEST_CASE("A test keeps its whole name, and a sign its own") {
  CHECK(tree_of("a not like b") == "(a not like b)");
  CHECK(tree_of("a is not distinct from b") == "(a is not distinct from b)");
  CHECK(tree_of("a is not true") == "(is not true a)");
  CHECK(tree_of("not not ~ + a") == "(not (not (~ (+ a))))");
}

TEST_CASE("A sum of any length is one node") {
  std::string sum = "a";
  for (int i = 0; i < 5000; ++i) sum += " + b - c";
  CHECK(tree_of(sum) == "(" + sum + ")");
}
