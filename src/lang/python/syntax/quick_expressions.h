// The quick reader's grammar of expressions. Each method reads one node, or throws Unusual.
#pragma once

#include "lang/python/syntax/quick_tokens.h"

namespace pipelint::python::syntax {

class QuickExpressions : public QuickTokens {
 public:
  using QuickTokens::QuickTokens;
  using Reader = void (QuickExpressions::*)();

  void expression();
  void named_expression();  // perhaps with `:=`
  void item();              // perhaps with `*`
  void target();
  void primary();

  // One, or an ExpressionList of several.
  void list_of(Reader read);

  // What may follow `=`: items, or a `yield`.
  void value();

  void argument_list();

  // Adds each parameter up to `close`, and no node for them all.
  void parameters(std::string_view close);
  void annotation();

  bool starts_expression() const;

 private:
  class Level;

  void lambda();
  void parameter(bool may_have_type);
  void yield();
  void disjunction();
  void conjunction();
  void negation();
  void comparison();
  bool accept_comparison();
  int precedence() const;
  void operation(int weakest);
  void factor();
  void atom();
  void parenthesized();
  void braced();
  void display(Start from, Rule rule, std::string_view close);
  void clauses();
  void argument();
  void subscripts();
  void starred(Rule rule, Reader read);
  void bitwise() { operation(1); }

  size_t depth_ = 0;
};

}  // namespace pipelint::python::syntax
