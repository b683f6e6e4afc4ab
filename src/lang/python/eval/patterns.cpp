#include <algorithm>

#include "lang/python/eval/operations.h"

namespace pipelint::python::eval {
namespace {

// Where the subject fits the pattern. Names are bound on the way.
Guard match(Machine& m, const Node& pattern, const Value& subject);

void also(Machine& m, Guard& holds, const Node& pattern, const Value& subject) {
  m.under(Guard(holds), [&] { holds = holds & match(m, pattern, m.narrow(subject)); });
}

Guard match_unknown(Machine& m, const Node& pattern, const Value& subject) {
  walk(pattern, [&](const Node& part) {
    if (part.kind == NodeKind::CapturePattern && !part.text.empty()) {
      write_name(m, *m.frame->scope, part.text, part.span, m.derived(subject, part.span));
    }
    return true;
  });
  return m.fresh_condition();
}

Guard match_sequence(Machine& m, const Node& pattern, const Value& subject) {
  const Value inside = subject.native();
  if (!inside.is(Kind::List) && !inside.is(Kind::Tuple) && !inside.is(Kind::Range)) return Guard::never();
  const Items items = m.items(inside, pattern.span);
  if (!items.is_exact()) return match_unknown(m, pattern, items.gap);
  const bool has_star = std::any_of(pattern.children.begin(), pattern.children.end(),
                                    [](const Node* part) { return part->kind == NodeKind::Star; });
  const size_t fixed = pattern.children.size() - (has_star ? 1 : 0);
  if (has_star ? items.items.size() < fixed : items.items.size() != fixed) return Guard::never();

  Guard holds;
  size_t next = 0;
  size_t spare = items.items.size() - fixed;
  for (const Node* part : pattern.children) {
    if (part->kind != NodeKind::Star) {
      also(m, holds, *part, items.items[next++].value);
      continue;
    }
    const Value rest = m.sequence(Kind::List, {}, part->span);
    for (; spare > 0; --spare) append(m, rest, items.items[next++].value);
    also(m, holds, (*part)[0], rest);
  }
  return holds;
}

Guard match_mapping(Machine& m, const Node& pattern, const Value& subject) {
  if (!subject.native().is(Kind::Dict)) return Guard::never();
  const Value rest = new_dict(m, pattern.span);
  update(m, *rest.as<Dict>(), subject, pattern.span);
  Guard holds;
  for (const Node* part : pattern.children) {
    if (part->kind == NodeKind::DoubleStar) {
      also(m, holds, (*part)[0], rest);
      continue;
    }
    const Value key = evaluate(m, (*part)[0]);
    holds = holds & compare(m, Operator::In, key, subject, part->span);
    also(m, holds, (*part)[1], lookup(m, *rest.as<Dict>(), key, part->span));
    set_key(m, *rest.as<Dict>(), key, {});
  }
  return holds;
}

Guard match_class(Machine& m, const Node& pattern, const Value& subject) {
  const Value type = evaluate(m, pattern[0]);
  const std::optional<bool> fits = is_instance(subject, type);
  if (!fits) return match_unknown(m, pattern, subject);
  if (!*fits) return Guard::never();
  const auto* record = type.as<ClassInfo>();
  Guard holds;
  size_t position = 0;
  for (const Node* part : pattern.from(1)) {
    if (part->kind == NodeKind::Keyword) {
      also(m, holds, (*part)[1], m.attribute(subject, part->text, part->span));
    } else if (record == nullptr) {
      also(m, holds, *part, subject);
    } else if (position < record->fields.size()) {
      also(m, holds, *part, m.attribute(subject, record->fields[position++].name, part->span));
    } else {
      holds = holds & match_unknown(m, *part, {});
    }
  }
  return holds;
}

Guard match_shape(Machine& m, const Node& pattern, const Value& subject) {
  return test(m, m.split(subject, [&](const Value& one) {
    if (one.is_unknown()) return m.boolean(match_unknown(m, pattern, one), {});
    if (pattern.kind == NodeKind::SequencePattern) return m.boolean(match_sequence(m, pattern, one), {});
    return m.boolean(pattern.kind == NodeKind::MappingPattern ? match_mapping(m, pattern, one)
                                                              : match_class(m, pattern, one),
                     {});
  }));
}

Guard match(Machine& m, const Node& pattern, const Value& subject) {
  switch (pattern.kind) {
    case NodeKind::CapturePattern: {
      const Guard holds = pattern.optional(0) != nullptr ? match(m, pattern[0], subject) : Guard();
      if (!pattern.text.empty())
        m.under(holds, [&] { write_name(m, *m.frame->scope, pattern.text, pattern.span, subject); });
      return holds;
    }
    case NodeKind::OrPattern: {
      Guard holds = Guard::never();
      for (const Node* part : pattern.children)
        m.under(!holds, [&] { holds = holds | match(m, *part, subject); });
      return holds;
    }
    case NodeKind::SequencePattern:
    case NodeKind::MappingPattern:
    case NodeKind::ClassPattern: return match_shape(m, pattern, subject);
    default:
      return compare(m, pattern.kind <= NodeKind::False ? Operator::Is : Operator::Equal, subject,
                     evaluate(m, pattern), pattern.span);
  }
}

}  // namespace

void run_match(Machine& m, const Node& node) {
  const Value subject = evaluate(m, node[0]);
  Guard untaken;
  for (const Node* arm : node.from(1)) {
    m.under(Guard(untaken), [&] {
      Guard holds = match(m, (*arm)[0], m.narrow(subject));
      if (arm->optional(1) != nullptr)
        m.under(Guard(holds), [&] { holds = holds & test(m, evaluate(m, (*arm)[1])); });
      untaken = untaken & !holds;
      m.under(holds, [&] { execute(m, (*arm)[2]); });
    });
  }
}

}  // namespace pipelint::python::eval
