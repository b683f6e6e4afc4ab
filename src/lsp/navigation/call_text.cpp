#include "lsp/navigation/call_text.h"

#include "base/text.h"

namespace pipelint::lsp {
namespace {

constexpr size_t kLongestCall = 500;

class CallReader {
 public:
  CallReader(std::string_view text, size_t at) : text_(text.substr(0, at + kLongestCall)), at_(at) {}

  std::optional<CallText> read() {
    CallText call{.begin = at_};
    const std::string_view name = word();
    if (!is_one_of(name, {"ref", "source"}) || !take('(')) return std::nullopt;
    call.is_source = name == "source";
    do {
      call.arguments.push_back(argument(call.ends_in_argument));
    } while (take(','));
    call.is_closed = take(')');
    call.end = at_;
    return call.is_closed || at_ == text_.size() ? std::optional(call) : std::nullopt;
  }

 private:
  void skip_spaces() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
  }

  bool take(char wanted) {
    skip_spaces();
    const bool is_there = at_ < text_.size() && text_[at_] == wanted;
    if (is_there) ++at_;
    return is_there;
  }

  std::string_view word() {
    skip_spaces();
    const size_t begin = at_;
    while (at_ < text_.size() && (is_word_char(text_[at_]) || text_[at_] == '.')) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  CallText::Argument argument(bool& is_cut_short) {
    CallText::Argument found{.value = word()};
    is_cut_short = at_ == text_.size();
    if (take('=')) found = {found.value, word()};
    if (!found.value.empty() || (!take('\'') && !take('"'))) return found;
    const char quote = text_[at_ - 1];
    const size_t end = std::min(text_.find_first_of(std::string{quote, '\n'}, at_), text_.size());
    found = {found.keyword, text_.substr(at_, end - at_), true};
    is_cut_short = end == text_.size();
    at_ = end;
    take(quote);
    return found;
  }

  std::string_view text_;
  size_t at_;
};

}  // namespace

std::optional<CallText> call_at(std::string_view text, size_t offset) {
  for (size_t distance = 0; distance <= std::min(offset, kLongestCall); ++distance) {
    const size_t at = offset - distance;
    const bool starts_word =
        at < text.size() && is_letter(text[at]) && (at == 0 || !is_word_char(text[at - 1]));
    if (!starts_word) continue;
    if (auto call = CallReader(text, at).read()) return offset <= call->end ? call : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace pipelint::lsp
