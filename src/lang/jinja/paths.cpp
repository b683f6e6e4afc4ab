#include <algorithm>
#include <unordered_map>

#include "lang/jinja/evaluator.h"
#include "lang/jinja/library.h"
#include "lang/jinja/merge.h"

namespace pipelint::jinja {

Evaluator::Path Evaluator::path_since(Start start, Value result) {
  Path path{heap_.changes_since(start.trail), {}, result};
  if (output_.size() > start.output) path.output = to_text(heap_, heap_.string(output_, start.output));
  path.ended = heap_.next_epoch();
  return path;
}

void Evaluator::go_back(Start start) {
  heap_.take_back(start.trail);
  output_.truncate(start.output);
  halted_ = false;
}

Value Evaluator::fork(Value cause, const Arm& first, const Arm& second, bool widens) {
  heap_.hold_trail();
  forks_.push_back(cause);
  const Start from = start();
  const Span here = heap_.here;
  const uint32_t forked = heap_.next_epoch();
  std::vector<Path> paths;
  paths.reserve(2);
  for (const Arm* arm : {&first, &second}) {
    const uint32_t began = heap_.next_epoch();
    const Value result = (*arm)();
    if (!halted_) {
      paths.push_back(path_since(from, result));
      paths.back().forked = forked;
      paths.back().began = began;
    }
    go_back(from);
  }
  forks_.pop_back();
  heap_.here = here;
  halted_ = paths.empty();
  const Value result = halted_ ? Value() : join(paths, cause, widens);
  heap_.release_trail();
  return result;
}

// The state must be that from which the paths started.
Value Evaluator::join(const std::vector<Path>& paths, Value cause, bool widens) {
  if (paths.size() == 1) {
    for (const Heap::Change& change : paths[0].changes) heap_.apply(change);
    output_.append(paths[0].output);
    return paths[0].result;
  }
  struct Versions {
    Container* container = nullptr;
    std::vector<const Contents*> by_path;
  };
  std::vector<Versions> changed;
  std::unordered_map<const Container*, size_t> indexes;
  std::vector<Text> outputs;
  std::vector<Value> results;
  outputs.reserve(paths.size());
  results.reserve(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    for (const auto& [container, contents] : paths[i].changes) {
      heap_.spend(paths.size());
      const auto [index, is_new] = indexes.try_emplace(container, changed.size());
      if (is_new) changed.push_back({container, {paths.size(), container->contents}});
      changed[index->second].by_path[i] = contents;
    }
    outputs.push_back(paths[i].output);
    results.push_back(paths[i].result);
  }
  // The youngest first: a scope that is merged later may hold them.
  std::stable_sort(changed.begin(), changed.end(), [](const Versions& a, const Versions& b) {
    return std::pair(b.container->born, a.container->flavor) <
           std::pair(a.container->born, b.container->flavor);
  });
  Merger merger(heap_, cause, widens);
  for (const auto& [container, by_path] : changed) {
    std::vector<const Contents*> seen;
    for (size_t i = 0; i < paths.size(); ++i) {
      const uint32_t born = container->born;
      if (born < paths[i].ended && (born < paths[i].forked || born >= paths[i].began))
        seen.push_back(by_path[i]);
    }
    if (!seen.empty()) heap_.apply({container, merger.merge(seen)});
  }
  if (std::ranges::any_of(outputs, [](const Text& text) { return !text.bytes.empty(); }))
    output_.append(to_text(heap_, merger.choose(outputs)));
  return merger.merge(results);
}

void Evaluator::leave(Exits& exits, Value result) {
  if (!forks_.empty()) exits.cause = forks_.back();
  exits.paths.push_back(path_since(exits.start, result));
  ++early_exits_;
  heap_.hold_trail();
  halted_ = true;
}

// `result` is that of the path that did not leave early, if it is still going.
Value Evaluator::arrive(Exits& exits, Value result) {
  if (exits.paths.empty()) return result;
  const size_t holds = exits.paths.size();
  early_exits_ -= holds;
  if (!halted_) exits.paths.push_back(path_since(exits.start, result));
  go_back(exits.start);
  result = join(exits.paths, exits.cause, false);
  heap_.release_trail(holds);
  return result;
}

}  // namespace pipelint::jinja
