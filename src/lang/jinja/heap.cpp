#include "lang/jinja/heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "base/limits.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {
namespace {

constexpr size_t kEntriesPerStep = 16;
constexpr size_t kFirstEntries = 6;
constexpr size_t kBytesPerStep = 128;
constexpr size_t kBytesPerPass = 32;
constexpr size_t kStepsPerOverflow = limits::kEvaluationSteps / 100;

// Nearly every key is a plain string.
bool is_same_text(const Value& a, const Value& b) {
  return a.is_known_string() && b.is_known_string() && (a.text == b.text || a.bytes() == b.bytes());
}

class FunctionObject : public Object {
 public:
  explicit FunctionObject(Heap::Function body) : body_(std::move(body)) {}
  std::optional<Value> call(const Call& call) override { return call.complete ? body_(call) : std::nullopt; }

 private:
  Heap::Function body_;
};

}  // namespace

void Heap::stop_for_depth() { throw OverBudget{"its values or expressions are nested too deeply"}; }

void Heap::stop_for_steps() {
  throw OverBudget{fmt::format("it takes more than {} steps", limits::kEvaluationSteps)};
}

void Heap::stop_for_bytes() {
  throw OverBudget{fmt::format("it makes more than {} MB of values", limits::kTemplateBytes >> 20)};
}

void Heap::spend_reading(Value value) {
  if (value.is(Kind::String)) spend(value.bytes().size() / kBytesPerStep);
}

// A search may compare all of `wanted` at each place.
void Heap::spend_searching(Value text, Value wanted) {
  const size_t passes = 1 + (wanted.is(Kind::String) ? wanted.bytes().size() / kBytesPerPass : 0);
  spend(text.bytes().size() * passes / kBytesPerStep);
}

Value Heap::string(std::string_view bytes) {
  if (bytes.size() > limits::kStringBytes) return too_large("a string grows past its limit");
  allocate(sizeof(Text) + bytes.size());
  return Value::of(arena_.make<Text>(arena_.copy_text(bytes), std::span<const Mark>(), has_reserved(bytes)));
}

Value Heap::string(const Text& text, size_t begin, size_t end) {
  TextBuilder part;
  part.append(text, begin, end);
  return string(part);
}

Value Heap::string(const TextBuilder& builder, size_t begin) {
  const Text whole = builder.view();
  const std::string_view bytes = whole.bytes.substr(begin);
  if (bytes.size() > limits::kStringBytes) return too_large("a string grows past its limit");
  size_t first = whole.marks.size();
  while (first > 0 && whole.marks[first - 1].offset >= begin) --first;
  allocate(sizeof(Text) + bytes.size() + whole.marks.subspan(first).size_bytes());
  const std::span<Mark> marks = bytes.empty() ? std::span<Mark>() : arena_.copy(whole.marks.subspan(first));
  for (Mark& mark : marks) mark.offset -= static_cast<uint32_t>(begin);
  return Value::of(arena_.make<Text>(arena_.copy_text(bytes), marks, has_reserved(bytes)));
}

Value Heap::container(Kind kind, Flavor flavor) {
  allocate(sizeof(Container) + sizeof(Contents));
  Value value;
  value.kind = kind;
  value.container = arena_.make<Container>(arena_.make<Contents>(), flavor, epoch_);
  value.container->contents->epoch = epoch_;
  return value;
}

Value Heap::list(std::vector<Value> items, Flavor flavor) {
  if (items.size() > limits::kListItems) return too_large("a list grows past its limit");
  allocate(items.size() * sizeof(Value));
  const Value value = container(Kind::List, flavor);
  Contents& contents = *value.container->contents;
  for (const Value& item : items) contents.has_gaps = contents.has_gaps || item.is_gap;
  contents.items = std::move(items);
  return value;
}

Value Heap::dict(Flavor flavor) { return container(Kind::Dict, flavor); }

Value Heap::function(Function body) { return object<FunctionObject>(std::move(body)); }

Value Heap::unknown(std::string_view reason, std::optional<bool> truth, const Text* shown) {
  allocate(sizeof(UnknownInfo) + reason.size());
  return Value::of(arena_.make<UnknownInfo>(arena_.copy_text(reason), here, shown, truth));
}

Value Heap::unknown_from(Value cause) {
  allocate(sizeof(UnknownInfo));
  if (cause.is(Kind::Unknown))
    return Value::of(arena_.make<UnknownInfo>(cause.info->reason, cause.info->span));
  if (cause.is_container()) {
    spend((cause.contents().items.size() + cause.contents().entries.size()) / kEntriesPerStep);
    for (const Value& item : cause.contents().items) {
      if (item.is_vague()) return unknown_from(item);
    }
    for (const Entry& entry : cause.contents().entries) {
      if (entry.value.is_vague()) return unknown_from(entry.value);
    }
  }
  if (!cause.is_vague()) return unknown("this Jinja expression cannot be evaluated");
  spend_reading(cause);
  const std::string_view bytes = cause.bytes();
  size_t index = unknowns_.size();
  if (const size_t hole = bytes.find(std::string{kMarkerOpen, kHoleSign}); hole != std::string_view::npos) {
    std::from_chars(bytes.data() + hole + 2, bytes.data() + bytes.size(), index);
  }
  if (index >= unknowns_.size()) return unknown("it is computed from text that is only partly known");
  return Value::of(
      arena_.make<UnknownInfo>(arena_.copy_text(unknowns_[index].reason), unknowns_[index].span));
}

Value Heap::gap_from(Value cause) {
  Value gap = unknown_from(cause);
  gap.is_gap = true;
  return gap;
}

size_t Heap::note(Value cause) {
  const UnknownInfo& info = *(cause.is(Kind::Unknown) ? cause : unknown_from(cause)).info;
  const Span span = info.span.file == here.file ? info.span : here;
  const auto [entry, is_new] = unknown_indexes_.try_emplace({span.begin, info.reason}, unknowns_.size());
  if (is_new) unknowns_.push_back({span, std::string(info.reason)});
  return entry->second;
}

Value Heap::too_large(std::string_view reason) {
  spend(kStepsPerOverflow);
  if (overflows_.empty()) overflows_.push_back({here, std::string(reason)});
  return unknown(reason);
}

void Heap::may_be_same(Container& a, Container& b) {
  allocate(2 * sizeof(std::vector<Container*>));
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (one->twins == nullptr) one->twins = arena_.make<std::vector<Container*>>();
    one->twins->push_back(other);
  }
}

void Heap::forget_twins(Container& changed) {
  const Value gap = gap_from(unknown("a list or dict that an unknown condition chose is changed here"));
  std::unordered_set<const Container*> seen{&changed};
  std::vector<Container*> due = *changed.twins;
  while (!due.empty()) {
    spend();
    Container* twin = due.back();
    due.pop_back();
    if (!seen.insert(twin).second) continue;
    due.insert(due.end(), twin->twins->begin(), twin->twins->end());
    const bool is_dict = twin->flavor == Flavor::Dict || twin->flavor == Flavor::Namespace;
    const Value blank = is_dict ? dict() : list({gap});
    if (is_dict) put(blank, gap, gap);
    apply({twin, blank.container->contents});
  }
}

Contents& Heap::edit(Container& container) {
  if (container.twins != nullptr) forget_twins(container);
  const Contents& present = *container.contents;
  if (holds_ > 0 && present.epoch != epoch_) {
    allocate(sizeof(Contents) + present.items.size() * sizeof(Value) +
             present.entries.size() * sizeof(Entry));
    apply({&container, arena_.make<Contents>(present.items, present.entries, present.has_gaps, epoch_)});
  }
  return *container.contents;
}

void Heap::append(Value list, Value item) {
  Contents& contents = edit(*list.container);
  if (contents.items.size() > limits::kListItems) return;
  if (contents.items.size() == limits::kListItems) item = gap_from(too_large("a list grows past its limit"));
  allocate(sizeof(Value));
  contents.has_gaps = contents.has_gaps || item.is_gap;
  contents.items.push_back(item);
}

void Heap::put(Value dict, Value key, Value value) { put(dict, key, hash_key(key), value); }

void Heap::put(Value dict, Value key, Hash hash, Value value) {
  Contents& contents = edit(*dict.container);
  if (key.is_vague()) key = value = gap_from(key);
  contents.has_gaps = contents.has_gaps || value.is_gap;
  if (const Entry* entry = find(contents, key, hash)) {
    contents.entries[static_cast<size_t>(entry - contents.entries.data())].value = value;
    return;
  }
  allocate(sizeof(Entry));
  if (contents.entries.empty()) contents.entries.reserve(kFirstEntries);
  contents.entries.push_back({key, value, hash});
}

const Entry* Heap::find(const Contents& contents, Value key, Hash hash) {
  spend(contents.entries.size() / kEntriesPerStep);
  spend_reading(key);
  for (const Entry& entry : contents.entries) {
    if (entry.hash != hash) continue;
    if (is_same_text(entry.key, key)) return &entry;
    if (key.is_gap ? entry.key.is_gap : equals(*this, entry.key, key) == true) return &entry;
  }
  return nullptr;
}

Value Heap::lookup(Value dict, Value key) {
  const Contents& contents = dict.contents();
  if (key.is_vague()) return contents.entries.empty() ? Value() : unknown_from(key);
  if (const Entry* entry = find(contents, key, hash_key(key))) {
    return entry->value.is_gap ? unknown_from(entry->value) : entry->value;
  }
  for (size_t i = 0; contents.has_gaps && i < contents.entries.size(); ++i) {
    if (contents.entries[i].key.is_gap) return unknown_from(contents.entries[i].key);
  }
  return {};
}

void Heap::release_trail(size_t holds) {
  holds_ -= holds;
  if (holds_ == 0) trail_.clear();
}

std::vector<Heap::Change> Heap::changes_since(size_t trail_size) {
  std::vector<Change> changes;
  if (trail_size >= trail_.size()) return changes;
  spend(trail_.size() - trail_size);
  constexpr size_t kFew = 16;  // among which a search is quicker than a table
  const bool are_few = trail_.size() - trail_size <= kFew;
  std::unordered_set<const Container*> seen;
  for (size_t i = trail_size; i < trail_.size(); ++i) {
    Container* container = trail_[i].container;
    const bool is_new = are_few ? std::ranges::find(changes, container, &Change::container) == changes.end()
                                : seen.insert(container).second;
    if (is_new) changes.push_back({container, container->contents});
  }
  return changes;
}

void Heap::take_back(size_t trail_size) {
  for (; trail_.size() > trail_size; trail_.pop_back())
    trail_.back().container->contents = trail_.back().contents;
}

void Heap::apply(Change change) {
  if (holds_ > 0) trail_.push_back({change.container, change.container->contents});
  change.container->contents = change.contents;
}

Hash hash_key(Value key) {
  if (key.is_known_string()) return hash_text(key.bytes());
  return key.is_number() ? std::hash<double>()(key.number()) : 0;
}

}  // namespace pipelint::jinja
