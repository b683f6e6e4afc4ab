#include "lang/python/parse.h"

#include <fmt/core.h>

#include "base/line_index.h"
#include "base/parallel.h"
#include "support/catch.h"
#include "support/python_trees.h"

namespace pipelint::python {
namespace {

// "ok", "unseen", or "LINE:COLUMN message".
std::string verdict(std::string bytes) {
  SyntaxTree tree;
  run_on_worker_stack([&] { tree = parse(decode_source("a.py", std::move(bytes))); });
  if (!tree.error) return tree.root != nullptr ? "ok" : "unseen";
  const Position position = LineIndex(tree.source->text).position(tree.error->span.begin);
  return fmt::format("{}:{} {}", position.line, position.column, tree.error->message);
}

TEST_CASE("valid Python is accepted, also where the grammar alone refuses it") {
  for (const char* source : {
           "",
           "def f():\n    x = (a.\n  b)\n    return x",
           "if a:\n    x = [1 +\n2]\n# comment\n    y = 2\n",
           "if a:\n        b\n       \t\nelse:\n\tc\n",
           "def f[T = int, *U = *tuple[int]](x: T): pass",
           "class A[T: (int, str) = int]: pass\ntype X[T = int] = list[T]",
           "try: pass\nexcept A, B: pass\n",
           "try: pass\nexcept* (A, B) as e: pass\n",
           "x = t'{a!r:>{w}}'",
           "x = f'{a[\"b\"]} {f\"{c:{d}.{e}}\"} {x = } {x:=5} {{}} {a['b']\n}'",
           "x = *(1, 2), *[3], *'ab'\ny = a[*(b)]\nfor i in *a.b(), 1: pass",
           "type(x).a = 1\nmatch = 1\nmatch(x)\nmatch[0]: int = 1\nprint >> a\ncase = type",
           "with (a as b, c as d,): pass\nwith (a, b): pass\nwith a if b else c as d: pass",
           "from . import a\nfrom ...b import (c as d,)\nfrom e import *",
           "x = 1if a else 2\ny = 0_0 + 1_0.5e-3j + 0xfF + 00",
           "x = 'a' \\\n    'b'\r\ny = r'\\'' + '''\n'''",
           "async def f():\n    async with a as b: await c\n    return [x async for x in y]",
           "match a, b:\n    case [1, *_] | {'k': -1, **r} | P(x=_) | a.b as z if z: pass\n    case _: pass",
           "\xef\xbb\xbfx = '\xc3\xa9'",
           "# -*- coding: latin-1 -*-\nx = '\xe9'",
           "x = 1  # caf\xe9",
       }) {
    INFO(source);
    CHECK(verdict(source) == "ok");
  }
}

TEST_CASE("the quick reader gives tree-sitter's tree for everyday Python") {
  for (
      const char* text : {
          "'doc'\nfrom __future__ import annotations\nimport a.b as c, d\nfrom ..e import (f as g,)\nfrom h "
          "import *",
          "x = y = -a ** -b * c + d // e << 1 & f | ~g\nx.a[1:, ::2] += 0x1f, 1.5e-3, ...,\n(a, *b), [c] = z",
          "x = a if not b < c <= d or e not in f and g is not None else lambda h, *, i=1: (j := h)",
          "f(a, *b.c(), *[d], e=f'{g!r:>{h}} {i[0]}' 'j', **k)(m for m, n in o if p)\n",
          "x = {a: b, **c}, {d}, {}, (), [e for e in f], {g: h for g in i}, {j for j in k}",
          "@a.b(c)\n@d\nasync def f(e, /, g: list[int] | None = None, *h: i.J[k], **m) -> N[O]:\n"
          "    async with p as q, r: await s\n    t = yield u, v\n    return t,\n",
          "class A(B, metaclass=C):\n    d: int = 1\n\n    # note\n    def e(self):\n        global f, g\n"
          "        del h[0], i\n        assert j, k\n        raise L from m\nclass N: pass",
          "for a, b in c, d:\n\tif e: break\n\telif f: continue\n\telse:\n\t\twhile g := h: pass\nelse: pass",
          "try:\n  with (a as b, c as (d, e),):\n    pass\nexcept (F, G) as h: raise\nexcept: pass\n"
          "else: pass\nfinally: pass\n\n",
      }) {
    INFO(text);
    const SourcePtr source = decode_source("a.py", text);
    const SyntaxTree quick = parse(source, Reading::Quick);
    REQUIRE(quick.root != nullptr);
    CHECK(are_same(quick.root, parse(source, Reading::Library).root));
  }
}

TEST_CASE("invalid Python gets one error at its place") {
  const std::pair<const char*, const char*> cases[] = {
      {"with DAG('a') as dag\n    x = 1\n", "1:18 expected `:` at the end of this `with` line"},
      {"def f():\nx = 1\n", "2:1 expected an indented block after `def`"},
      {"if a:\n    # nothing\n", "1:5 expected an indented block after `if`"},
      {"x = 1\n  y = 2\n", "2:3 unexpected indent"},
      {"if a:\n    b\n  c\n", "3:3 this line's indentation matches no outer block"},
      {"if a:\n        b\n\tc\n", "3:2 the indentation mixes tabs and spaces inconsistently"},
      {"print 'a'\n", "1:1 `print` needs parentheses in Python 3"},
      {"f(a=1\n  b=2)\n", "1:5 expected a comma after this"},
      {"f(a, b\nx = 1\n", "1:2 `(` is never closed"},
      {"f(a]\n", "1:4 `]` does not match the open `(`"},
      {"f(a))\n", "1:5 `)` closes no bracket"},
      {"x = 'a\n", "1:5 this string is never closed"},
      {"x = f'{a'\n", "1:9 this string is never closed"},
      {"x = f'a}'\n", "1:8 a single `}` in an f-string must be written `}}`"},
      {"x = 'C:\\Users'\n", "1:8 invalid `\\U` escape; for a backslash write `\\\\`, or use a raw string"},
      {"a >>\nb\n", "1:3 the line ends after `>>`; to go on in the next, use parentheses"},
      {"a\n>> b\n", "2:1 unexpected `>>`"},
      {"def f():\n    .a()\n", "2:5 unexpected `.`"},
      {"if a = 1:\n    b\nprint c\n", "1:6 unexpected `=`"},
      {"x = a if b\n", "1:10 this statement is not complete"},
      {"datetime(2024, 01, 1)\n", "1:16 a decimal number cannot start with 0"},
      {"x = \xe2\x80\x9c"
       "a\xe2\x80\x9d\n",
       "1:5 invalid character U+201C"},
      {"f(a=1, a=2)\n", "1:8 the keyword argument `a` is repeated"},
      {"f(a=1, b)\n", "1:8 a positional argument follows a keyword argument"},
      {"def f(a=1, b): pass\n", "1:12 `b` needs a default, since an earlier parameter has one"},
      {"return 1\n", "1:1 `return` outside a function"},
      {"for a in b:\n    def f(): break\n", "2:14 `break` outside a loop"},
      {"try:\n    a\nb\n", "1:1 this `try` has no `except` or `finally`"},
      {"raise E, 'a'\n", "1:7 write `raise Error(message)` in Python 3"},
      {"import a\nfrom __future__ import annotations\n",
       "2:1 a `from __future__` import must come first in the file"},
      {"<<<<<<< HEAD\n", "1:1 unexpected `<<<<<<<`"},
      {"x = 'caf\xe9'\n", "1:5 this string is not UTF-8, and the file declares no other encoding"},
  };
  for (const auto& [source, expected] : cases) {
    INFO(source);
    CHECK(verdict(source) == expected);
  }
  CHECK(verdict(std::string("\xff\xfex\0", 4)) == "1:1 Python cannot read UTF-16; save the file as UTF-8");
}

TEST_CASE("deep nesting is refused as CPython does, or set aside") {
  CHECK(verdict(std::string(100'000, '(')) == "1:201 too many nested brackets");
  CHECK(verdict("x = " + std::string(100'000, '-') + "1") == "unseen");
  std::string chain = "a";
  for (int i = 0; i < 1'500; ++i) chain += " >> a";
  CHECK(verdict(chain) == "ok");
}

TEST_CASE("literals are decoded and keep their spans") {
  const SyntaxTree tree =
      parse(decode_source("a.py", "dbt.config(alias='a\\x41\\u00e9' r'\\n',  # note\n  n=0x1_0)\n"));
  const Node& call = (*tree.root)[0];
  CHECK(call[0].text == "config");
  CHECK(call[1][1].text == "aA\xc3\xa9\\n");
  CHECK(tree.source->slice(call[1][1].span) == "'a\\x41\\u00e9' r'\\n'");
  CHECK(call[2][1].integer == 16);

  std::string names;
  walk(*tree.root, [&](const Node& node) {
    if (node.kind == NodeKind::Name) names.append(node.text).append(" ");
    return node.text != "alias";
  });
  CHECK(names == "dbt config n ");
}

}  // namespace
}  // namespace pipelint::python
