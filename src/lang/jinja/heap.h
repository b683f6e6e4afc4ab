// The memory and budget of a Jinja evaluation.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/finding.h"
#include "base/limits.h"
#include "lang/jinja/value.h"

namespace pipelint::jinja {

// Thrown when an evaluation passes its budget of steps, memory or depth.
struct OverBudget {
  std::string reason;
};

// The memory of one evaluation. It makes values, keeps the budget, and can take back changes to
// containers, so that each arm of an unknown condition starts from the same state.
class Heap {
 public:
  using Function = std::function<std::optional<Value>(const Call&)>;

  struct Change {
    Container* container = nullptr;
    Contents* contents = nullptr;
  };

  // Counts one level of recursion against the budget.
  class Level {
   public:
    explicit Level(Heap& heap) : heap_(heap) {
      heap.spend();
      if (heap.depth_ >= limits::kTemplateDepth) stop_for_depth();
      ++heap.depth_;
    }
    ~Level() { --heap_.depth_; }

   private:
    Heap& heap_;
  };

  void spend(size_t steps = 1) {
    steps_ += steps;
    if (steps_ > limits::kEvaluationSteps) stop_for_steps();
  }
  void spend_reading(Value value);
  void spend_searching(Value text, Value wanted);
  void renew_budget() { steps_ = bytes_ = 0; }

  Value string(std::string_view bytes);
  Value string(const Text& text, size_t begin, size_t end);
  Value string(const TextBuilder& builder, size_t begin = 0);
  Value list(std::vector<Value> items, Flavor flavor = Flavor::List);
  Value dict(Flavor flavor = Flavor::Dict);
  Value function(Function body);

  template <class T, class... Arguments>
  Value object(Arguments&&... arguments) {
    allocate(sizeof(T));
    return Value::of(static_cast<Object*>(arena_.make<T>(std::forward<Arguments>(arguments)...)));
  }

  // Keeps something alive as long as the values that point into it.
  template <class T>
  T& keep(T thing) {
    return *arena_.make<T>(std::move(thing));
  }

  // An unknown value that arises at `here`. The reason completes "this is not known because...".
  Value unknown(std::string_view reason, std::optional<bool> truth = {}, const Text* shown = nullptr);

  // The result of an operation on `cause`: unknown for the same reason, or because the operation failed.
  Value unknown_from(Value cause);
  Value gap_from(Value cause);

  // Lists an unknown value among unknowns(), once, and gives its index.
  size_t note(Value cause);
  const std::vector<Unseen>& unknowns() const { return unknowns_; }

  // Budgets passed that cost only one value.
  Value too_large(std::string_view reason);
  const std::vector<Unseen>& overflows() const { return overflows_; }

  // A change to either will make the other unknown.
  void may_be_same(Container& a, Container& b);

  Contents& edit(Container& container);
  void append(Value list, Value item);
  void put(Value dict, Value key, Value value);
  void put(Value dict, Value key, Hash hash, Value value);
  const Entry* find(const Contents& contents, Value key, Hash hash);

  // Undefined when the key is absent; unknown when it may be.
  Value lookup(Value dict, Value key);

  // Changes are recorded while anything holds the trail.
  void hold_trail() { ++holds_; }
  void release_trail(size_t holds = 1);
  size_t trail_size() const { return trail_.size(); }
  uint32_t next_epoch() { return ++epoch_; }
  std::vector<Change> changes_since(size_t trail_size);
  void take_back(size_t trail_size);
  void apply(Change change);

  Span here;  // what is being evaluated, as seen from the rendered file

 private:
  [[noreturn]] static void stop_for_depth();
  [[noreturn]] static void stop_for_steps();
  [[noreturn]] static void stop_for_bytes();
  void allocate(size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > limits::kTemplateBytes) stop_for_bytes();
  }
  Value container(Kind kind, Flavor flavor);
  void forget_twins(Container& changed);

  Arena arena_;
  size_t steps_ = 0;
  size_t bytes_ = 0;
  size_t depth_ = 0;

  std::vector<Change> trail_;  // each with the contents before the change
  size_t holds_ = 0;
  uint32_t epoch_ = 0;

  std::vector<Unseen> unknowns_;
  std::map<std::pair<uint32_t, std::string_view>, size_t> unknown_indexes_;
  std::vector<Unseen> overflows_;
};

Hash hash_key(Value key);

}  // namespace pipelint::jinja
