#include <algorithm>

#include "base/limits.h"
#include "lang/python/eval/faults.h"

namespace pipelint::python::eval {
namespace {

// Passes of a `while` loop that only some paths survive, before the rest is taken as unknown.
constexpr size_t kUnsurePasses = 2;

// The same for a loop over known items, as in a search that breaks at an unknown test.
constexpr size_t kUnsureItems = 12;

// One pass stands for any number of them, so what it changed outside itself may have changed further.
void unknown_pass(Machine& m, const Value& gap, const std::function<void()>& body) {
  m.note_needed(gap);
  UnknownPass pass{gap, m.next_serial()};
  const Guard before = m.live;
  const Guard runs = m.fresh_condition();
  m.passes.push_back(&pass);
  m.under(runs, body);
  m.passes.pop_back();

  for (Sequence* sequence : pass.sequences) open_up(m, *sequence, gap);
  std::sort(pass.slots.begin(), pass.slots.end(), [](const auto& a, const auto& b) {
    return std::pair(a.first->serial, a.second) < std::pair(b.first->serial, b.second);
  });
  pass.slots.erase(std::unique(pass.slots.begin(), pass.slots.end()), pass.slots.end());
  const Guard repeats = before & runs & m.fresh_condition();
  for (const auto& [dict, position] : pass.slots) {
    const Value old = dict->entries[position].value;
    if (!old.is(Kind::Absent))
      dict->entries[position].value = m.replaced_when(old, m.derived(gap, old.origin), repeats);
    if (!m.passes.empty() && dict->serial < m.passes.back()->first_serial)
      m.passes.back()->slots.emplace_back(dict, position);
  }
}

void run_pass(Machine& m, const Node& body) {
  const Guard outer = std::exchange(m.frame->continued, Guard::never());
  execute(m, body);
  m.live = m.live | std::exchange(m.frame->continued, outer);
}

void run_loop(Machine& m, const Node* otherwise, const std::function<void()>& passes) {
  const Guard outer = std::exchange(m.frame->broke, Guard::never());
  passes();
  const Guard broke = std::exchange(m.frame->broke, outer);
  if (otherwise != nullptr) execute(m, *otherwise);
  m.live = m.live | broke;
}

}  // namespace

void for_items(Machine& m, const Items& items, Span span, const std::function<void(const Value&)>& body) {
  size_t unsure = 0;
  size_t next = 0;
  for (; next < items.items.size() && unsure < kUnsureItems && m.step(span); ++next) {
    const Guard before = m.live;
    m.under(items.items[next].guard, [&] { body(m.narrow(items.items[next].value)); });
    if (m.live != before) ++unsure;
  }
  if (m.dead() || (items.complete && next == items.items.size())) return;
  const Value gap = items.complete ? m.unknown("a loop that may end at any of many items", span)
                                   : m.derived(items.gap, span);
  for (; next < items.items.size(); ++next) m.escape(items.items[next].value, span);
  unknown_pass(m, gap, [&] { body(m.derived(gap, span)); });
}

void run_for(Machine& m, const Node& node) {
  const Value iterable = evaluate(m, node[1]);
  check_iterable(m, iterable, node[1].span);
  run_loop(m, node.optional(3), [&] {
    // The body may add to the list that it walks.
    size_t done = 0;
    for (Items items = consume(m, iterable, node[1].span); !m.dead();
         items = m.items(iterable, node[1].span)) {
      const size_t count = items.items.size();
      if (done > 0 && count <= done) break;
      items.items.erase(items.items.begin(), items.items.begin() + static_cast<std::ptrdiff_t>(done));
      for_items(m, items, node[1].span, [&](const Value& item) {
        assign(m, node[0], item);
        run_pass(m, node[2]);
      });
      done = count;
      if (!iterable.is(Kind::List) || !items.complete || count == 0) break;
    }
  });
}

void run_while(Machine& m, const Node& node) {
  run_loop(m, node.optional(2), [&] {
    size_t unsure = 0;
    for (size_t pass = 0; !m.dead(); ++pass) {
      const Guard holds = m.relative(test(m, evaluate(m, node[0])));
      if (holds.is_never()) return;
      if (pass == limits::kWhilePasses) m.skip(node[0].span, "this loop runs too often to follow");
      if (!holds.is_always() || unsure == kUnsurePasses || pass == limits::kWhilePasses) {
        const Value gap = m.unknown("the passes of a `while` loop", node[0].span);
        return m.under(holds, [&] { unknown_pass(m, gap, [&] { run_pass(m, node[1]); }); });
      }
      const Guard before = m.live;
      run_pass(m, node[1]);
      if (m.live != before) ++unsure;
    }
  });
}

}  // namespace pipelint::python::eval
