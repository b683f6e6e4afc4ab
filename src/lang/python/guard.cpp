#include "lang/python/guard.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "base/limits.h"

namespace pipelint::python {

// A reduced, ordered binary decision diagram, with the newest condition at the root. Nodes stand in
// depth-first order, the root last, so equal formulas have equal vectors.
struct Guard::Diagram {
  struct Decision {
    uint32_t rank;  // the condition's number plus one; 0 for the two leaves
    uint32_t low;
    uint32_t high;

    bool operator==(const Decision&) const = default;
  };

  std::vector<Decision> nodes;  // none: the formula grew too large, and nothing is known of it
};

namespace {

using Diagram = Guard::Diagram;
using Decision = Diagram::Decision;

constexpr uint32_t kFalse = 0;
constexpr uint32_t kTrue = 1;
constexpr Decision kFalseLeaf = {0, kFalse, kFalse};
constexpr Decision kTrueLeaf = {0, kTrue, kTrue};

// Shares without counting references, so that threads do not contend for the constants.
std::shared_ptr<const Diagram> constant(const Diagram& diagram) {
  return {std::shared_ptr<void>(), &diagram};
}

const Diagram kNever = {{kFalseLeaf}};
const Diagram kTooLarge = {};

uint32_t root_of(const Diagram& diagram) { return static_cast<uint32_t>(diagram.nodes.size() - 1); }

class Conjunction {
 public:
  Conjunction(const Diagram& a, const Diagram& b) : a_(a), b_(b) {}

  std::shared_ptr<const Diagram> build() {
    if (visit(root_of(a_), root_of(b_)) == kFalse) return constant(kNever);
    if (result_.nodes.size() > limits::kGuardNodes) return constant(kTooLarge);
    return std::make_shared<const Diagram>(std::move(result_));
  }

 private:
  uint32_t visit(uint32_t a, uint32_t b) {
    if (a == kFalse || b == kFalse) return kFalse;
    if ((a == kTrue && b == kTrue) || result_.nodes.size() > limits::kGuardNodes) return kTrue;
    if (const auto seen = visited_.find({a, b}); seen != visited_.end()) return seen->second;

    const Decision& x = a_.nodes[a];
    const Decision& y = b_.nodes[b];
    const uint32_t rank = std::max(x.rank, y.rank);
    const uint32_t low = visit(x.rank == rank ? x.low : a, y.rank == rank ? y.low : b);
    const uint32_t high = visit(x.rank == rank ? x.high : a, y.rank == rank ? y.high : b);
    return visited_[{a, b}] = low == high ? low : intern({rank, low, high});
  }

  uint32_t intern(const Decision& node) {
    const auto [entry, is_new] =
        unique_.try_emplace({node.rank, node.low, node.high}, static_cast<uint32_t>(result_.nodes.size()));
    if (is_new) result_.nodes.push_back(node);
    return entry->second;
  }

  const Diagram& a_;
  const Diagram& b_;
  Diagram result_ = {{kFalseLeaf, kTrueLeaf}};
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> visited_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> unique_;
};

}  // namespace

Guard Guard::never() { return Guard(constant(kNever)); }

Guard Guard::condition(uint32_t number) {
  return Guard(
      std::make_shared<const Diagram>(Diagram{{kFalseLeaf, kTrueLeaf, {number + 1, kFalse, kTrue}}}));
}

bool Guard::is_never() const { return diagram_.get() == &kNever; }

bool Guard::is_too_large() const { return diagram_.get() == &kTooLarge; }

bool Guard::implies(const Guard& other) const { return *this == other || excludes(!other); }

bool Guard::excludes(const Guard& other) const { return (*this & other).is_never(); }

Guard Guard::operator&(const Guard& other) const {
  if (is_never() || other.is_always() || *this == other) return *this;
  if (is_always() || other.is_never()) return other;
  if (is_too_large() || other.is_too_large()) return Guard(constant(kTooLarge));
  return Guard(Conjunction(*diagram_, *other.diagram_).build());
}

Guard Guard::operator|(const Guard& other) const {
  if (other.is_never()) return *this;
  if (is_never()) return other;
  return !((!*this) & (!other));
}

Guard Guard::operator!() const {
  if (is_always()) return never();
  if (is_never()) return {};
  if (is_too_large()) return *this;
  Diagram negated = *diagram_;
  for (Decision& node : negated.nodes) {
    if (node.rank == 0) continue;
    if (node.low <= kTrue) node.low ^= 1U;
    if (node.high <= kTrue) node.high ^= 1U;
  }
  return Guard(std::make_shared<const Diagram>(std::move(negated)));
}

bool Guard::operator==(const Guard& other) const {
  if (diagram_ == other.diagram_) return !is_too_large();
  return diagram_ && other.diagram_ && diagram_->nodes == other.diagram_->nodes;
}

}  // namespace pipelint::python
