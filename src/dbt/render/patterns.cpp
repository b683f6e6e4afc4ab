#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "dbt/render/functions.h"
#include "lang/jinja/library.h"

// Python's `re` on RE2. A pattern that RE2 refuses (a look-ahead, a back-reference) gives an unknown
// value, and so does text beyond ASCII, on which the two read `\w` differently.
namespace pipelint::dbt {
namespace {

using jinja::Call;
using jinja::Heap;
using Result = std::optional<jinja::Value>;
using Groups = std::vector<re2::StringPiece>;

constexpr size_t kStepsToCompile = 500;
constexpr int64_t kIgnoreCase = 2;
constexpr int64_t kMultiline = 8;
constexpr int64_t kDotAll = 16;

std::string_view view(re2::StringPiece piece) { return {piece.data(), piece.size()}; }

class Search {
 public:
  Search(Heap& heap, jinja::Value pattern, jinja::Value subject, jinja::Value flags) : heap_(heap) {
    const int64_t bits = flags.is_integer() ? flags.integer : 0;
    const auto is_plain = [](jinja::Value text) {
      return text.is_known_string() && std::all_of(text.bytes().begin(), text.bytes().end(), [](char c) {
               return static_cast<unsigned char>(c) < 0x80;
             });
    };
    if (!is_plain(pattern) || !is_plain(subject) || flags.is_vague()) return;
    if ((bits & ~(kIgnoreCase | kMultiline | kDotAll)) != 0) return;
    heap.spend(kStepsToCompile + pattern.bytes().size());
    subject_ = subject.bytes();
    RE2::Options options(RE2::Quiet);
    options.set_case_sensitive((bits & kIgnoreCase) == 0);
    options.set_dot_nl((bits & kDotAll) != 0);
    pattern_ = std::make_unique<RE2>(((bits & kMultiline) != 0 ? "(?m)" : "") + std::string(pattern.bytes()),
                                     options);
  }

  bool is_possible() const { return pattern_ && pattern_->ok(); }

  Result match(RE2::Anchor anchor) {
    if (!find(0, anchor)) return jinja::Value::none();
    const jinja::Value all = groups(0, jinja::Value::none());
    const jinja::Value inner = groups(1, jinja::Value::none());
    return make_module(heap_, [&heap = heap_, all, inner](std::string_view name) -> Result {
      if (name == "groups") return heap.function([inner](const Call&) { return inner; });
      if (name != "group") return std::nullopt;
      return heap.function([&heap, all](const Call& call) -> Result {
        if (call.positional.size() > 1 || call.get(0).is(jinja::Kind::String)) return std::nullopt;
        return jinja::get_item(heap, all,
                               call.positional.empty() ? jinja::Value::of(int64_t{0}) : call.get(0));
      });
    });
  }

  Result find_all() {
    const jinja::Value found = heap_.list({});
    each_match(0, [&](std::string_view) {
      heap_.append(found,
                   groups_.size() > 2 ? groups(1, heap_.string("")) : heap_.string(view(groups_.back())));
    });
    return found;
  }

  Result split(size_t limit) {
    const jinja::Value parts = heap_.list({});
    const std::string_view rest = each_match(limit, [&](std::string_view before) {
      heap_.append(parts, heap_.string(before));
      for (const jinja::Value& group : jinja::items_of(heap_, groups(1, jinja::Value::none())))
        heap_.append(parts, group);
    });
    heap_.append(parts, heap_.string(rest));
    return parts;
  }

  Result substitute(jinja::Value replacement, size_t limit) {
    if (!replacement.is_known_string()) return std::nullopt;
    const std::string rewrite(replacement.bytes());
    if (std::string error; !pattern_->CheckRewriteString(rewrite, &error)) return std::nullopt;
    std::string text;
    const std::string_view rest = each_match(limit, [&](std::string_view before) {
      heap_.spend(1 + rewrite.size() * (1 + groups_[0].size() / 16) / 16);
      text += before;
      pattern_->Rewrite(&text, rewrite, groups_.data(), static_cast<int>(groups_.size()));
    });
    return heap_.string(text.append(rest));
  }

 private:
  bool find(size_t from, RE2::Anchor anchor) {
    heap_.spend(1 + (subject_.size() - from) / 64);
    groups_.resize(static_cast<size_t>(pattern_->NumberOfCapturingGroups()) + 1);
    return pattern_->Match(subject_, from, subject_.size(), anchor, groups_.data(),
                           static_cast<int>(groups_.size()));
  }

  jinja::Value groups(size_t first, jinja::Value absent) {
    std::vector<jinja::Value> values;
    for (size_t i = first; i < groups_.size(); ++i) {
      values.push_back(groups_[i].data() != nullptr ? heap_.string(view(groups_[i])) : absent);
    }
    return heap_.list(std::move(values), jinja::Flavor::Tuple);
  }

  // Passes the text before each match, and gives what follows the last. A limit of 0 is none.
  std::string_view each_match(size_t limit, const std::function<void(std::string_view)>& visit) {
    const std::string_view subject = subject_;
    size_t done = 0;
    size_t count = 0;
    for (size_t from = 0;
         from <= subject.size() && (limit == 0 || count < limit) && find(from, RE2::UNANCHORED); ++count) {
      const auto begin = static_cast<size_t>(groups_[0].data() - subject.data());
      visit(subject.substr(done, begin - done));
      done = begin + groups_[0].size();
      from = groups_[0].empty() ? done + 1 : done;
    }
    return subject.substr(done);
  }

  Heap& heap_;
  std::string subject_;
  std::unique_ptr<RE2> pattern_;
  Groups groups_;
};

Result run(Heap& heap, std::string_view function, const Call& call) {
  const bool substitutes = function == "sub";
  const bool has_limit = substitutes || function == "split";
  const size_t subject = substitutes ? 2 : 1;
  const jinja::Value text = call.get(subject, "string");
  const jinja::Value limit =
      has_limit ? call.get(subject + 1, substitutes ? "count" : "maxsplit") : jinja::Value();
  Search search(heap, call.get(0, "pattern"), text, call.get(subject + (has_limit ? 2 : 1), "flags"));
  if (!search.is_possible() || limit.is_vague()) return heap.unknown_from(text);
  const size_t most = limit.is_integer() ? static_cast<size_t>(limit.integer) : 0;
  if (substitutes) return search.substitute(call.get(1, "repl"), most);
  if (function == "split") return search.split(most);
  if (function == "findall") return search.find_all();
  if (function == "search") return search.match(RE2::UNANCHORED);
  return search.match(function == "match" ? RE2::ANCHOR_START : RE2::ANCHOR_BOTH);
}

}  // namespace

std::optional<jinja::Value> pattern_function(Heap& heap, std::string_view name) {
  if (name == "I" || name == "IGNORECASE") return jinja::Value::of(kIgnoreCase);
  if (name == "M" || name == "MULTILINE") return jinja::Value::of(kMultiline);
  if (name == "S" || name == "DOTALL") return jinja::Value::of(kDotAll);
  if (!is_one_of(name, {"match", "fullmatch", "search", "findall", "split", "sub"})) return std::nullopt;
  return heap.function(
      [&heap, function = std::string(name)](const Call& call) { return run(heap, function, call); });
}

}  // namespace pipelint::dbt
