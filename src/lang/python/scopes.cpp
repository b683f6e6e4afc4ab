#include "lang/python/scopes.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace pipelint::python {
namespace {

using enum NodeKind;

bool opens_scope(const Node& node) {
  return node.kind == Function || node.kind == Lambda || node.kind == Class;
}

const Node& body_of(const Node& scope) {
  return *(opens_scope(scope) ? &scope[scope.kind == Lambda ? 1 : 2] : &scope);
}

std::span<const Node* const> parameters_of(const Node& scope) {
  if (scope.kind != Function && scope.kind != Lambda) return {};
  return scope[scope.kind == Lambda ? 0 : 1].children;
}

bool never_runs(const Node& branch) {
  const Node* test = branch.optional(0);
  if (test == nullptr) return false;
  if (test->kind == False || (test->kind == Integer && test->integer == 0)) return true;
  if (test->kind != Compare) return test->kind != String && test->text == "TYPE_CHECKING";
  return (*test)[0].text == "__name__" && (*test)[1].op == Operator::Equal &&
         (*test)[1][0].text == "__main__";
}

bool surely_reads(const Node& value, std::string_view name) {
  if (value.kind == Name) return value.text == name;
  const bool runs_all_parts = value.kind == Call || value.kind == Attribute || value.kind == Binary ||
                              value.kind == Keyword || value.kind == List || value.kind == Tuple;
  return runs_all_parts && std::ranges::any_of(value.children, [&](const Node* part) {
           return part != nullptr && surely_reads(*part, name);
         });
}

class Binder {
 public:
  explicit Binder(const Node& scope) : reaching_out_(scope.kind == Block ? Global : Nonlocal) {
    for (const Node* parameter : parameters_of(scope)) bind(parameter->text);
    search(body_of(scope));
    for (const std::string_view name : outer_) names.erase(name);
  }

  Bindings names;

 private:
  void bind(std::string_view name, const Node* statement = nullptr) {
    Binding& binding = names[name];
    binding.statement = ++binding.count == 1 ? statement : nullptr;
    binding.unbound_until = binding.count == 1 ? bound_at_ : std::min(binding.unbound_until, bound_at_);
  }

  // The earliest offset after which what the node binds may be read.
  uint32_t binding_offset(const Node& node) const {
    if (node.kind < Block) return 0;  // an expression's parts do not run in the order of the text
    const bool has_one_name = node.kind == Assign && node.children.size() == 2 && node[1].kind == Name;
    // `total += n` cannot be what binds `total` for the next round of a loop.
    const bool needs_binding =
        node.kind == AugmentedAssign || (has_one_name && surely_reads(node[0], node[1].text));
    if (outermost_loop_ != nullptr && !needs_binding) return outermost_loop_->span.begin;
    return has_one_name || node.kind == AugmentedAssign ? node.span.end : node.span.begin;
  }

  void bind_target(const Node* target, const Node* statement = nullptr) {
    if (target == nullptr) return;
    if (target->kind == Name) return bind(target->text, statement);
    if (target->kind != Tuple && target->kind != List && target->kind != Star) return;
    for (const Node* part : target->children) bind_target(part);
  }

  void bind_aliases(const Node& statement) {
    for (const Node* alias : statement.from(statement.kind == ImportFrom ? 1 : 0)) {
      const std::string_view name = (*alias)[alias->optional(1) != nullptr ? 1 : 0].text;
      bind(name.substr(0, name.find('.')), &statement);
    }
  }

  void search_inner(const Node& node) {
    for (const Node* child : node.children) {
      if (child == nullptr) continue;
      if (node.kind == reaching_out_) {
        bind(child->text);
        names[child->text].is_shared = true;
      } else if (child->kind >= Block) {
        search_inner(*child);
      }
    }
  }

  void search(const Node& node) {
    if (outermost_loop_ == nullptr && (node.kind == For || node.kind == While)) {
      outermost_loop_ = &node;
      search(node);
      outermost_loop_ = nullptr;
      return;
    }
    bound_at_ = binding_offset(node);
    switch (node.kind) {
      case Function:
      case Class: bind(node.text, &node); return search_inner(node);
      case Lambda: return;
      case Import:
      case ImportFrom: return bind_aliases(node);
      case Global:
      case Nonlocal:
        for (const Node* name : node.children) {
          if (reaching_out_ == Nonlocal) outer_.push_back(name->text);
        }
        return;
      case Branch:
        if (reaching_out_ == Global && never_runs(node)) return;
        break;
      case Assign:
        for (const Node* target : node.from(1)) bind_target(target, &node);
        break;
      case AnnotatedAssign:
      case AugmentedAssign:
      case Delete:
      case For:
      case ForClause:
      case Walrus: bind_target(node.optional(0)); break;
      case Handler:
      case WithItem: bind_target(node.optional(1)); break;
      case CapturePattern: bind(node.text); break;
      default: break;
    }
    for (const Node* child : node.children) {
      if (child != nullptr) search(*child);
    }
  }

  NodeKind reaching_out_;  // the statement by which an inner scope binds a name of this one
  std::vector<std::string_view> outer_;
  const Node* outermost_loop_ = nullptr;
  uint32_t bound_at_ = 0;
};

class BodyWalker {
 public:
  explicit BodyWalker(const std::function<void(const Node&, const Place&)>& visit) : visit_(visit) {}

  void scope(const Node& node, Place place) {
    const Place::Locals locals{bindings_of(node), place.locals};
    place.locals = &locals;
    place.parent = &node;
    const size_t exits = exits_;
    Mentions mentions{&node};
    Mentions* const outer = std::exchange(mentions_, &mentions);
    read(body_of(node), place);
    mentions_ = outer;
    exits_ = exits;
  }

 private:
  // How often each name stands in a scope, counted when that is first asked.
  struct Mentions {
    const Node* scope = nullptr;
    std::unordered_map<std::string_view, size_t> counts;
  };

  bool is_never_called(const Node& inner) const {
    if (inner.kind != Function || !inner[3].children.empty() || mentions_->scope->kind != Function)
      return false;
    if (mentions_->counts.empty()) {
      walk(*mentions_->scope, [&](const Node& node) {
        if (node.kind == Name) ++mentions_->counts[node.text];
        return true;
      });
    }
    return mentions_->counts[inner.text] == 1 && !mentions_->counts.contains("locals");
  }

  void block(const Node& node, Place place) {
    const size_t exits = exits_;
    for (const Node* statement : node.children) {
      read(*statement, place);
      if (statement->kind == Return || statement->kind == Raise) return;
      place.is_sure &= exits_ == exits;
    }
  }

  void target(const Node& node, Place place) {
    place.parent = &node;
    if (node.kind == Attribute) return read(node[0], place);
    for (const Node* part : node.children) node.kind == Subscript ? read(*part, place) : target(*part, place);
  }

  void definition(const Node& node, Place place) {
    for (const Node* parameter : parameters_of(node)) {
      if (parameter->optional(0) != nullptr) read((*parameter)[0], place);
    }
    if (node.kind != Lambda) read(node[3], place);
    if (node.kind == Class) read(node[1], place);
    if (is_never_called(node)) return;
    place.is_sure = false;
    place.is_nested = true;
    scope(node, place);
  }

  static bool is_target(const Node& node, size_t index) {
    switch (node.kind) {
      case Assign: return index > 0;
      case AnnotatedAssign:
      case Delete:
      case For:
      case ForClause:
      case Walrus: return index == 0;
      case Handler:
      case WithItem: return index == 1;
      default: return false;
    }
  }

  static bool is_skipped(const Node& node, size_t index) {
    return index == (node.kind == Keyword ? 0 : 1) &&
           (node.kind == Keyword || node.kind == Attribute || node.kind == AnnotatedAssign);
  }

  static bool is_conditional(const Node& node, size_t index) {
    switch (node.kind) {
      case If:
      case Branch:
      case And:
      case Or:
      case Conditional:
      case While:
      case Match: return index > 0;
      case For: return index > 1;
      case Try: return index > 2;
      case ListComprehension:
      case SetComprehension:
      case DictComprehension:
      case Generator: return index != 1;
      default: return false;
    }
  }

  void parts(const Node& node, const Place& place) {
    for (size_t index = 0; index < node.children.size(); ++index) {
      if (node.optional(index) == nullptr || is_skipped(node, index)) continue;
      Place inner = place;
      inner.parent = &node;
      inner.is_sure &= !is_conditional(node, index);
      inner.is_lazy |= node.kind == Generator;
      inner.in_try |= node.kind == Try && index == 0 && node.children.size() > 3;
      inner.in_try |=
          node.kind == With && index == 0 && node[1][0].kind == Call && node[1][0][0].text == "suppress";
      is_target(node, index) ? target(node[index], inner) : read(node[index], inner);
    }
  }

  void read(const Node& node, Place place) {
    if (node.kind == Global || node.kind == Nonlocal || (node.kind == Branch && never_runs(node))) return;
    if (opens_scope(node)) return definition(node, place);
    if (node.kind == Block) {
      place.parent = &node;
      return block(node, place);
    }
    if (node.kind != Import && node.kind != ImportFrom) parts(node, place);
    if (node.kind == Return) ++exits_;
    if (node.kind < Block || node.kind == Import || node.kind == ImportFrom) visit_(node, place);
  }

  const std::function<void(const Node&, const Place&)>& visit_;
  Mentions* mentions_ = nullptr;  // of the present scope
  size_t exits_ = 0;              // `return` statements so far
};

bool has_below(const Node& node, const std::function<bool(const Node&)>& matches) {
  return matches(node) || (!opens_scope(node) && std::ranges::any_of(node.children, [&](const Node* child) {
           return child != nullptr && has_below(*child, matches);
         }));
}

}  // namespace

Bindings bindings_of(const Node& scope) { return Binder(scope).names; }

const Node* find_top_level_function(const Node& module, std::string_view name) {
  for (const Node* statement : module.children) {
    if (statement->kind == NodeKind::Function && statement->text == name) return statement;
  }
  return nullptr;
}

bool is_bound_around(const Node& module, const Node& name) {
  bool is_bound = bindings_of(module).contains(name.text);
  walk(module, [&](const Node& node) {
    if (is_bound || !node.span.contains(name.span)) return &node == &module;
    is_bound = opens_scope(node) && bindings_of(node).contains(name.text);
    return true;
  });
  return is_bound;
}

const Binding* Place::find(std::string_view name) const {
  for (const Locals* scope = locals; scope != nullptr; scope = scope->outer) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return &found->second;
  }
  return nullptr;
}

bool Place::is_unbound(const Node& name) const {
  const auto own = locals->names.find(name.text);
  if (is_nested || is_lazy || own == locals->names.end()) return false;
  return !own->second.is_shared && name.span.end <= own->second.unbound_until;
}

void walk_body(const Node& function, const std::function<void(const Node&, const Place&)>& visit) {
  BodyWalker(visit).scope(function, {});
}

bool has_own(const Node& function, const std::function<bool(const Node&)>& matches) {
  return has_below(body_of(function), matches);
}

}  // namespace pipelint::python
