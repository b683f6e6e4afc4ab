#include <array>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "lang/jinja/evaluator.h"
#include "lang/jinja/library.h"
#include "lang/jinja/parse.h"
#include "support/catch.h"
#include "support/repository.h"

namespace pipelint::jinja {
namespace {

// `unknown` is not known, `return(x)` leaves a macro, and `raise()` fails.
class TestHost : public Host {
 public:
  Heap heap;
  Evaluator evaluator{heap, *this, FileId("test")};

  std::optional<Value> global(const Node& name) override {
    if (name.name() == "unknown") return heap.unknown("it is not known");
    if (name.name() == "raise")
      return heap.function([this](const Call&) { return evaluator.fail(), Value(); });
    if (name.name() != "return") return std::nullopt;
    return heap.function(
        [this](const Call& call) { return evaluator.return_from_macro(call.get(0)), Value(); });
  }
  std::optional<Value> filter(std::string_view /*name*/, Value /*value*/) override { return std::nullopt; }
  Value call_undefined(const Call& /*call*/) override { return heap.unknown("it is not defined"); }
};

std::string with_plain_holes(std::string text) {
  for (size_t at = text.find(kMarkerOpen); at != std::string::npos; at = text.find(kMarkerOpen)) {
    text.replace(at, text.find(kMarkerClose, at) + 1 - at, "?");
  }
  return text;
}

// The variants, parted by " / ", with "?" for each hole.
std::string render_in_place(const std::string& text) {
  const auto tree = parse(text, {}, FileId("test"));
  if (tree->error || tree->compile_error) return "syntax error";
  if (tree->unseen) return "too deep";
  TestHost host;
  try {
    const std::optional<Value> output = host.evaluator.render(*tree->body, {});
    if (!output) return "raises";
    std::vector<std::string> variants;
    for (const TextBuilder& variant :
         resolve_choices(to_text(host.heap, *output), limits::kTemplateVariants, "?")) {
      variants.push_back(with_plain_holes(std::string(variant.view().bytes)));
    }
    return join(variants, " / ");
  } catch (const OverBudget&) {
    return "over budget";
  }
}

std::string render(const std::string& text) {
  std::string result;
  run_on_worker_stack([&] { result = render_in_place(text); });
  return result;
}

void check_all(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, expected] : cases) {
    INFO(text.substr(0, 400));
    CHECK(render(text) == expected);
  }
}

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST_CASE("templates render as in Jinja2") {
  const std::string snippets = testing::read_repository_file("fixtures/jinja/snippets.txt");
  const std::string_view arrow = " ⟶ ";
  std::vector<std::pair<std::string, std::string>> cases;
  for (const std::string_view line : split(snippets, '\n')) {
    if (line.empty() || line.starts_with("# ")) continue;
    const std::string plain = replace_all(replace_all(line, "¶", "\n"), "∎", "");
    cases.emplace_back(plain.substr(0, plain.find(arrow)), plain.substr(plain.find(arrow) + arrow.size()));
  }
  REQUIRE(cases.size() > 100);
  check_all(cases);
}

TEST_CASE("an unknown condition gives a variant for each arm") {
  check_all({
      {"a{% if unknown %}b{% endif %}c", "abc / ac"},
      {"{% if unknown %}a{% elif unknown %}b{% else %}c{% endif %}", "a / b / c"},
      {"{% if unknown %}{% if unknown %}a{% else %}b{% endif %}{% else %}c{% endif %}", "a / b / c"},
      {"{% if unknown %}a{% else %}a{% endif %}", "a"},
      {"{% if unknown and false %}a{% endif %}{% if unknown or true %}b{% endif %}", "b"},
      {"{{ 3 if unknown else 30 }}", "3 / 30"},
      {"{% if unknown %}{{ raise() }}{% else %}{% set x = 1 %}{% endif %}{{ x + 1 }}", "2"},
      {"{{ raise() }}", "raises"},
      {"{% for i in range(20) %}{{ i }}{% if unknown %}{% break %}{% endif %}{% endfor %}", "?"},
  });
}

TEST_CASE("state is merged after an unknown condition") {
  check_all({
      {"{% set x = 1 %}{% if unknown %}{% set x = 2 %}{% else %}{{ x }}{% endif %}:{{ x + 1 }}", ":? / 1:?"},
      {"{% if unknown %}{% set x = 'a' %}{% else %}{% set x = 'b' %}{% endif %}{{ x | upper }}", "A / B"},
      {"{% if unknown %}{% set x = 'a' %}{% else %}{% set x = 'b' %}{% endif %}{{ x == 'a' }}", "?"},
      {"{% if unknown %}{% set x = 1 %}{% endif %}{{ x is defined }}", "?"},
      {"{% set l = [1] %}{% if unknown %}{% do l.append(2) %}{% endif %}{% do l.append(3) %}"
       "{{ l | join(',') }} {{ l | length }} {{ l[0] }} {{ l[1] }} {{ l[-1] }} {{ 1 in l }} {{ 2 in l }}",
       "1,?,3 ? 1 ? 3 True ?"},
      {"{% set d = {'a': 1} %}{% if unknown %}{% do d.update(b=2) %}{% endif %}{{ d.a }} {{ 'b' in d }} {{ "
       "'c' in d }}",
       "1 ? False"},
      {"{% set a = [1] %}{% set b = a if unknown else unknown %}{{ a }}{% do b.append(2) %}{{ a }}",
       "[1][?]"},
      {"{% set a = [1] %}{% set b = a if unknown else [1] %}{{ b }}{% do b.append(2) %}{{ a }}{{ b }}",
       "[1][?][1, 2]"},
      {"{% set d = {'a': 1} %}{% do d.update({unknown: 2}) %}{{ d.a }} {{ 'c' in d }}", "? ?"},
      {"{% if unknown %}{% set l = [] %}{% if unknown %}{% do l.append(1) %}{% else %}{% do l.append(1) %}{% "
       "endif %}"
       "{% else %}{% set l = [1] %}{% endif %}{{ l }}",
       "[1]"},
  });
}

TEST_CASE("paths that leave early are merged where they arrive") {
  const std::string macro = "{% set l = [] %}{% macro m() %}";
  check_all({
      {macro +
           "{% if unknown %}{{ return(1) }}{% else %}{{ return(1) }}{% endif %}{% endmacro %}{{ m() + 1 }}",
       "2"},
      {macro + "{% if unknown %}{{ return('a') }}{% endif %}b{% endmacro %}{{ m() }}", "a / b"},
      {macro +
           "{% if unknown %}{{ return('') }}{% endif %}{% do l.append(1) %}{% endmacro %}{{ m() }}{{ l }}",
       "[?]"},
      {macro + "x{% for i in [1, 2] %}{{ return(i) }}{% endfor %}{% do l.append(1) %}{% endmacro %}{{ m() "
               "}}{{ l }}",
       "1[]"},
      {"{% for i in [1, 2] %}{{ i }}{% if unknown %}{% continue %}{% endif %},{% endfor %}", "12 / 1,2,"},
      {"{% for i in [1, 2] %}{{ i }}{% if unknown %}{% break %}{% endif %}{% endfor %}", "1 / 12"},
  });
}

TEST_CASE("an unknown loop is its body once, and what it changes is unknown") {
  check_all({
      {"{% for x in unknown %}{{ x }}{{ ',' if not loop.last }}{% endfor %}", "?"},
      {"{% for x in ['a'] + unknown + ['b'] %}{{ x }}{{ loop.index }}{{ ',' if not loop.last }}{% endfor %}",
       "a1,??,b?"},
      {"{% for x in unknown %}, a{% endfor %}", ", a ? "},
      {"{% set n = namespace(i=0) %}{% for x in unknown %}c{{ n.i }}{% set n.i = n.i + 1 %}{% endfor %}{{ "
       "n.i }}",
       "c??"},
      {"{% set l = [] %}{% for x in unknown if true %}{% if not loop.first %}{% do l.append(1) %}{% endif "
       "%}{% endfor %}{{ l }}",
       "[?]"},
      {"{% set n = namespace(a=0, b=0, c=0) %}{% for x in unknown %}{% set n.c, n.b, n.a = n.b, n.a, 1 %}{% "
       "endfor %}{{ n.c }}",
       "?"},
      {"{% for x in [1, 2] if x == 1 or unknown %}{{ x }}{% endfor %}", "1?"},
      {"{% for x in unknown %}{{ x }}{% else %}none{% endfor %}", "? / none"},
  });
}

TEST_CASE("text that is partly known keeps what is") {
  check_all({
      {"{{ ('a' ~ unknown) | upper | replace('0', '1') }} {{ '%s!' % unknown }} {{ unknown + 'b' }}",
       "A? ?! ?b"},
      {"{{ ('a' ~ unknown) == 'b' }} {{ ('a' ~ unknown) == 'ab' }} {{ ('a' ~ unknown) | length }}",
       "False ? ?"},
      {"{{ 'x' if 'a' ~ unknown else 'y' }}", "x"},
      {"\x01?9\x02{{ '\\x01' }}", " ?9  "},
  });
}

TEST_CASE("evaluation is bounded") {
  check_all({
      {"{% for i in range(10**12) %}{{ i }}{% endfor %}", "?"},
      {"{{ 'a' * 10**12 }}{{ [1] * 10**12 }}{{ 9**999 }}{{ 1 // 0 }}", "????"},
      {"{% set n = namespace(s='a') %}{% for i in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}{{ n.s | "
       "length }}",
       "over budget"},
      {"{% set n = namespace(l=[]) %}{% for i in range(99) %}{% set n.l = [n.l, n.l] %}{% endfor %}{{ n.l }}",
       "over budget"},
      {"{{ 'a' * 4000000 ~ 'b' in 'a' * 9000000 }}", "over budget"},
      {"{% set s = '1' * 9000000 %}{% for i in range(99999) %}{% do s | float %}{% endfor %}", "over budget"},
      {"{% set l = [] %}{% do l.append(l) %}{{ l }}", "over budget"},
      {"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "?"},
      {"{% macro m() %}{% if unknown %}{% do m() %}{% do m() %}{% endif %}{% endmacro %}{{ m() }}a", "a"},
      {"{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "over budget"},
      {"{{ " + repeated("(", 100'000) + "1" + repeated(")", 100'000) + " }}", "too deep"},
      {repeated("{% if a %}", 100'000), "too deep"},
      {"{{ " + repeated("-", 100'000) + "1 }}", "too deep"},
      {"{{ 1" + repeated(" + 1", 100'000) + " }}", "over budget"},
  });
}

TEST_CASE("a syntax error names its place and its cause") {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"a {% if x %} b", "if", "this `if` is never closed with `{% endif %}`"},
      {"{% for a in b %}{% if x %}{% endfor %}", "if",
       "this `if` is not closed with `{% endif %}` before `endfor`"},
      {"{% if x %}{% endfor %}", "endfor", "expected `endif`, found `endfor`"},
      {"{% endif %}", "endif", "`endif` has no block to belong to"},
      {"{% if a %}{% elseif b %}{% endif %}", "elseif", "unknown tag `elseif`; did you mean `elif`?"},
      {"{{ ref('a' }}", "}", "expected `)`, found `}`"},
      {"{{ config(a=1 b=2) }}", "b", "expected `,` or `)`, found `b`"},
      {"{{ f({{ a }}) }}", "{", "`{{` cannot stand inside another tag"},
      {"{{ 'a }}", "'", "this string is never closed"},
      {"{{ a", "{{", "this tag is never closed: expected `}}`, found the end of the text"},
      {"{# a", "{#", "this comment is never closed with `#}`"},
  };
  for (const auto& [text, place, message] : cases) {
    INFO(text);
    const std::optional<SyntaxError> error = parse(text, {})->error;
    REQUIRE(error);
    CHECK(text.substr(error->span.begin, error->span.end - error->span.begin) == place);
    CHECK(error->message == message);
  }
}

}  // namespace
}  // namespace pipelint::jinja
