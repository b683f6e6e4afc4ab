#include "lang/python/parse.h"

#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/syntax/lowering.h"
#include "lang/python/syntax/quick_reader.h"
#include "workspace/inputs.h"

namespace pipelint::python {
namespace {

using syntax::Refusal;

// A byte that is not UTF-8 does no harm in a comment, and is refused anywhere else.
void check_undeclared_bytes(const syntax::Scan& scan) {
  size_t first = SIZE_MAX;
  for (const auto& [begin, run] : scan.strings) {
    for (const syntax::StringPiece& piece : run.pieces) {
      if (!piece.is_field && contains(piece.text, kUnknownCharacter)) first = std::min(first, begin);
    }
  }
  if (first == SIZE_MAX) return;
  throw Refusal{first, first + 1, "this string is not UTF-8, and the file declares no other encoding"};
}

syntax::Scan scan_source(std::string_view text) {
  syntax::Scanner scanner(text);
  try {
    return scanner.run();
  } catch (const Refusal&) {
    // The grammar may find an earlier fault.
    try {
      Arena scratch;
      syntax::parse_concrete(scanner.sound_part(), text, scratch);
    } catch (const Refusal& earlier) {
      if (earlier.end < scanner.sound_part().size()) throw;
    }
    throw;
  }
}

// Null if tree-sitter has to read the file, as it does to word any fault.
const Node* build_quickly(const SourceFile& source, const syntax::Scan& scan, Arena& arena) {
  Arena scratch;
  const std::optional<syntax::Concrete> module = syntax::read_quickly(scan.plain, scratch);
  try {
    return module ? syntax::Lowering(source, scan, arena).block(*module) : nullptr;
  } catch (const Refusal&) {
    return nullptr;
  }
}

const Node* build_tree(const SourceFile& source, Reading reading, Arena& arena) {
  if (source.encoding == Encoding::Utf16)
    throw Refusal{0, 0, "Python cannot read UTF-16; save the file as UTF-8"};
  const bool is_utf8 = declared_encoding(source.text).empty();
  if (source.encoding == Encoding::Utf8WithBom && !is_utf8) {
    throw Refusal{0, 0, "the file starts with a UTF-8 byte order mark but declares another encoding"};
  }
  const bool is_garbled = !is_utf8 && source.encoding != Encoding::Declared && !is_ascii(source.text);
  try {
    syntax::Scan scan = scan_source(source.text);
    if (is_utf8 && source.encoding == Encoding::Unknown) check_undeclared_bytes(scan);
    for (auto& [begin, run] : scan.strings) {
      for (const syntax::StringPiece& piece : run.pieces) {
        if (is_garbled && !is_ascii(piece.text)) run.kind = NodeKind::Opaque;
      }
    }
    const Node* root = reading == Reading::Library ? nullptr : build_quickly(source, scan, arena);
    if (root != nullptr || reading == Reading::Quick) return root;
    Arena scratch;
    return syntax::Lowering(source, scan, arena)
        .block(syntax::parse_concrete(scan.plain, source.text, scratch));
  } catch (const Refusal& refusal) {
    if (!is_garbled) throw;
    throw Refusal{refusal.begin, refusal.end, "it is in an encoding that pipelint cannot read", false};
  }
}

}  // namespace

SyntaxTree parse(SourcePtr source, Reading reading) {
  SyntaxTree tree{std::move(source)};
  const SourceFile& file = *tree.source;
  if (!file.problem.empty()) {
    tree.unseen = {file.span(0, 0), "the file " + file.problem};
    return tree;
  }
  auto arena = std::make_shared<Arena>();
  try {
    tree.root = build_tree(file, reading, *arena);
    tree.arena = std::move(arena);
  } catch (const Refusal& refusal) {
    const Span span = file.span(refusal.begin, std::min(refusal.end, file.text.size()));
    if (refusal.certain) {
      tree.error = {span, refusal.message};
    } else {
      tree.unseen = {span, "the file could not be parsed: " + refusal.message};
    }
  }
  return tree;
}

SyntaxTreePtr parse_file(Inputs& inputs, std::string_view path) {
  SyntaxTreePtr tree = inputs.unit<SyntaxTree>(path, [&](Inputs& own) {
    SourcePtr source = own.read(path);
    return source ? parse(std::move(source)) : SyntaxTree();
  });
  return tree->source ? tree : nullptr;
}

}  // namespace pipelint::python
