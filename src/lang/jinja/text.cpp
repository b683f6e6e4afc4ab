#include "lang/jinja/text.h"

#include <algorithm>

#include "base/text.h"

namespace pipelint::jinja {
namespace {

size_t find_reserved(std::string_view bytes, size_t from) {
  return find_rare(bytes, from, [](unsigned char c) { return is_reserved(static_cast<char>(c)); });
}

// A stretch of text: the whole, or one alternative of a choice.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;
  size_t width = 1;             // how many variants it takes to show all of it
  std::vector<size_t> choices;  // those directly inside
};

struct Choice {
  std::vector<size_t> arms;
  size_t width = 0;
};

class ChoiceTree {
 public:
  ChoiceTree(const Text& text, size_t limit, std::string_view hole)
      : text_(text), limit_(limit), hole_(hole) {
    stretches_.push_back({0, text.bytes.size()});
    for (size_t at = find_reserved(text.bytes, 0); at < text.bytes.size();
         at = find_reserved(text.bytes, at + 1))
      read_sign(at);
  }

  bool is_balanced() const { return balanced_ && open_.size() == 1; }
  size_t width() const { return stretches_[0].width; }

  // Its depth is at most the limit, since each level adds to the width.
  void write(size_t index, size_t variant, TextBuilder& out) const {
    const Stretch& stretch = stretches_[index];
    size_t at = stretch.begin;
    for (const size_t inner : stretch.choices) {
      const Choice& choice = choices_[inner];
      out.append(text_, at, stretches_[choice.arms.front()].begin - 1);
      write_choice(choice, variant, out);
      at = stretches_[choice.arms.back()].end + 1;
    }
    out.append(text_, at, stretch.end);
  }

 private:
  void read_sign(size_t at) {
    const char sign = text_.bytes[at];
    if (sign == kChoiceOpen) {
      stretches_[open_.back()].choices.push_back(choices_.size());
      choices_.emplace_back();
      open_arm(at);
    } else if (sign == kChoiceNext || sign == kChoiceClose) {
      if (open_.size() == 1) {
        balanced_ = false;
        return;
      }
      Stretch& arm = stretches_[open_.back()];
      open_.pop_back();
      arm.end = at;
      Stretch& outer = stretches_[open_.back()];
      Choice& choice = choices_[outer.choices.back()];
      choice.width += arm.width;
      if (sign == kChoiceNext) {
        open_arm(at);
      } else if (choice.width <= limit_) {
        outer.width = std::max(outer.width, choice.width);
      }
    }
  }

  void open_arm(size_t at) {
    choices_[stretches_[open_.back()].choices.back()].arms.push_back(stretches_.size());
    open_.push_back(stretches_.size());
    stretches_.push_back({at + 1});
  }

  void write_choice(const Choice& choice, size_t variant, TextBuilder& out) const {
    if (choice.width > limit_) return out.append(hole_);
    variant = std::min(variant, choice.width - 1);
    for (const size_t arm : choice.arms) {
      if (variant < stretches_[arm].width) return write(arm, variant, out);
      variant -= stretches_[arm].width;
    }
  }

  const Text& text_;
  size_t limit_;
  std::string_view hole_;
  std::vector<Stretch> stretches_;
  std::vector<Choice> choices_;
  std::vector<size_t> open_{0};
  bool balanced_ = true;
};

}  // namespace

bool has_reserved(std::string_view bytes) { return find_reserved(bytes, 0) < bytes.size(); }

std::string without_reserved(std::string_view bytes) {
  std::string clean(bytes);
  std::replace_if(clean.begin(), clean.end(), is_reserved, ' ');
  return clean;
}

void TextBuilder::append(const Text& text, size_t begin, size_t end, const Node* printer) {
  if (begin >= end) return;
  const size_t base = bytes_.size();
  bytes_.append(text.bytes.substr(begin, end - begin));
  if (text.marks.empty()) {
    marks_.push_back({static_cast<uint32_t>(base), Mark::kComputed, printer, printer});
    return;
  }
  auto next = std::upper_bound(text.marks.begin(), text.marks.end(), begin,
                               [](size_t offset, const Mark& mark) { return offset < mark.offset; });
  for (--next; next != text.marks.end() && next->offset < end; ++next) {
    Mark mark = *next;
    const size_t from = std::max<size_t>(mark.offset, begin);
    if (mark.source != Mark::kComputed) mark.source += static_cast<uint32_t>(from - mark.offset);
    mark.offset = static_cast<uint32_t>(base + from - begin);
    if (mark.node == nullptr) mark.node = printer;
    if (printer != nullptr) mark.printer = printer;
    marks_.push_back(mark);
  }
}

void TextBuilder::truncate(size_t size) {
  bytes_.resize(std::min(size, bytes_.size()));
  while (!marks_.empty() && marks_.back().offset >= size) marks_.pop_back();
}

std::vector<TextBuilder> resolve_choices(const Text& text, size_t limit, std::string_view hole) {
  std::vector<TextBuilder> variants(1);
  if (text.bytes.find(kChoiceOpen) == std::string_view::npos) {
    variants[0].append(text);
    return variants;
  }
  const ChoiceTree tree(text, limit, hole);
  if (!tree.is_balanced()) {
    variants[0].append(hole);
    return variants;
  }
  variants.resize(tree.width());
  for (size_t i = 0; i < variants.size(); ++i) {
    variants[i].reserve(text.bytes.size(), text.marks.size());
    tree.write(0, i, variants[i]);
  }
  return variants;
}

}  // namespace pipelint::jinja
