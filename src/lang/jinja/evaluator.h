// Evaluates Jinja templates in which some values are unknown.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "lang/jinja/ast.h"
#include "lang/jinja/heap.h"

namespace pipelint::jinja {

// What an environment adds to Jinja.
class Host {
 public:
  virtual ~Host() = default;

  // The value of a name that the template does not define.
  virtual std::optional<Value> global(const Node& name) = 0;
  virtual std::optional<Value> filter(std::string_view name, Value value) = 0;

  // The result of calling what is undefined, or an attribute of that.
  virtual Value call_undefined(const Call& call) = 0;

  // An undefined value is called, taken apart, reckoned with or ordered, for which Jinja raises an error; or
  // a part of none is read, which is undefined. The origin of an argument that was left out is its parameter.
  virtual void uses_missing(Value /*value*/, const Node& /*use*/) {}

  // A macro that the template itself defines is called by its name.
  virtual void calls_inner_macro(const Node& /*name*/) {}

  // A Print statement prints an object, or something undefined.
  virtual void prints(Value /*value*/, const Node& /*statement*/) {}
};

// Evaluates templates as far as their values are known. Every arm of an unknown condition is run
// from the same state, and the results are merged. It throws OverBudget, and is then of no further use.
class Evaluator {
 public:
  using Arm = std::function<Value()>;

  // Places are reported in the file `home`: what happens elsewhere is placed at the call that led there.
  Evaluator(Heap& heap, Host& host, FileId home) : heap_(heap), host_(host), home_(home) {}

  // Gives a string, or nothing if every path fails. `site` is its place if it does not lie in `home`.
  // With `keeps_type`, a template that prints just one value gives that value.
  std::optional<Value> render(const Node& body, Span site, bool keeps_type = false);

  // For the host's functions.
  Value call(Value callee, const Call& call);
  Value call_macro(const Node& macro, const Call& call) { return invoke(macro, nullptr, call); }
  void return_from_macro(Value result);
  void fail() { halted_ = true; }  // this path raises an error, so only the others count

  // Whether every path that raises no error comes this way.
  bool is_certain() const { return forks_.empty() && early_exits_ == 0; }
  bool is_local(const Node& name) const { return find_local(name) != nullptr; }
  bool is_being_called(const Node& name) const { return callee_ == &name; }

  // The innermost macro now running that has this parameter, and its call; else nulls.
  std::pair<const Node*, const Call*> call_with(const Node& parameter) const;
  Span site_of(const Call& running) const;  // as seen from `home`

  // Runs both arms and merges what they do. See Merger for `cause` and `widens`.
  Value fork(Value cause, const Arm& first, const Arm& second, bool widens = false);

 private:
  class Closure;
  class Loop;

  struct Scope {
    Value names;
    const Scope* outer = nullptr;
  };

  struct Start {
    size_t trail = 0;
    size_t output = 0;
  };

  // What one way through the code did since a Start.
  struct Path {
    std::vector<Heap::Change> changes;
    Text output;
    Value result;
    uint32_t forked = 0;  // it never saw the containers born from this epoch until `began`,
    uint32_t began = 0;
    uint32_t ended = 0;  // nor those born from this one on
  };

  // Where the paths meet that leave a macro, a loop or one round of a loop early.
  struct Exits {
    Start start;
    std::vector<Path> paths;
    Value cause;
  };

  // All that a macro call or a loop replaces for its duration.
  struct Frame {
    const Scope* scope = nullptr;
    Span site;
    Exits* returns = nullptr;
    Exits* breaks = nullptr;
    Exits* continues = nullptr;
  };

  struct ActiveCall {
    const Node* macro = nullptr;
    size_t forks = 0;
    const Call* call = nullptr;
    Span site;
  };

  // statements.cpp
  Span site_of(const Node& node) const;
  void run(const Node& node);
  void run_if(const Node& node, size_t from);
  void run_in_new_scope(const Node& body, const Node* target = nullptr, Value value = {});
  void print(const Node& node, Value value);
  void assign(const Node& target, Value value);
  Value take_output(size_t from);
  const Scope* new_scope(const Scope* outer);

  // loops.cpp
  void run_loop(const Node& node, Value iterable, int64_t depth);
  std::vector<Value> loop_items(const Node& node, Value iterable);
  void run_round(const Node& node, Value loop, Value item);
  void run_unknown_rounds(const Node& node, Value loop, Value gap);
  bool changes_nothing(const std::function<void()>& work);

  // expressions.cpp
  Value evaluate(const Node& node);
  Value compute(const Node& node);
  Value evaluate_or_undefined(const Node* node) { return node != nullptr ? evaluate(*node) : Value(); }
  std::vector<Value> evaluate_all(const Node& node);
  const Entry* find_local(const Node& name) const;
  Value look_up(const Node& name);
  Value evaluate_owner(const Node& use);
  Value evaluate_arithmetic(const Node& node);
  Value evaluate_dict(const Node& node);
  Value evaluate_logical(const Node& node);
  Value evaluate_comparison(const Node& node);
  Value evaluate_conditional(const Node& node);
  Value evaluate_filter(const Node& node);

  // calls.cpp
  Value closure(const Node& macro);
  Value evaluate_call(const Node& node);
  Call arguments_of(const Node& node);
  Value invoke(const Node& macro, const Scope* outer, const Call& call);
  void bind(const Node& macro, const Call& call);

  // paths.cpp
  Start start() const { return {heap_.trail_size(), output_.size()}; }
  Path path_since(Start start, Value result);
  void go_back(Start start);
  Value join(const std::vector<Path>& paths, Value cause, bool widens);
  void leave(Exits& exits, Value result);
  Value arrive(Exits& exits, Value result);

  Heap& heap_;
  Host& host_;
  FileId home_;

  Frame frame_;
  std::vector<ActiveCall> calls_;
  std::vector<Value> forks_;  // the cause of each that is open
  size_t early_exits_ = 0;    // paths that have left a macro or a loop which is still running
  const Node* callee_ = nullptr;
  TextBuilder output_;
  bool halted_ = false;  // the present path has ended: nothing runs until paths meet

  size_t prints_ = 0;  // outside macros
  Value last_printed_;
};

}  // namespace pipelint::jinja
