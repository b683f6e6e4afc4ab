#include "lsp/actions/workspace_edit.h"

#include "base/path.h"
#include "base/text.h"
#include "lsp/protocol/outbox.h"
#include "workspace/disk.h"

namespace pipelint::lsp {
namespace {

using EditsByFile = std::map<FileId, std::vector<Edit>>;

bool can_edit(FileId file, const Locator& locator) {
  if (paths::leaves_root(file.path())) return false;
  if (const SourcePtr source = locator.workspace().source(file)) return source->problem.empty();
  return locator.editor().client().can_create_files;
}

bool has_windows_line_ends(FileId file, const Locator& locator) {
  if (const Document* document = locator.document(file)) return contains(document->text, "\r\n");
  return contains(disk::read_bytes(locator.workspace().path_of(file)).bytes.value_or(""), "\r\n");
}

void write_text_edits(JsonWriter& json, FileId file, const std::vector<Edit>& edits, Locator& locator) {
  const std::string_view line_end = has_windows_line_ends(file, locator) ? "\r\n" : "\n";
  json.begin_array();
  for (const Edit& edit : edits) {
    locator.write_range(json.begin_object().key("range"), edit.span);
    json.key("newText").string(replace_all(edit.text, "\n", line_end)).end_object();
  }
  json.end_array();
}

// With a version, a client refuses an edit that was made for an older text.
void write_document_changes(JsonWriter& json, const EditsByFile& by_file, const FileMove& move,
                            Locator& locator) {
  json.key("documentChanges").begin_array();
  for (const auto& [file, edits] : by_file) {
    const std::string uri = locator.uri(file);
    if (!locator.workspace().source(file))
      json.begin_object().key("kind").string("create").key("uri").string(uri).end_object();
    const Document* document = locator.document(file);
    json.begin_object().key("textDocument").begin_object().key("uri").string(uri);
    json.key("version")
        .literal(document != nullptr ? std::to_string(document->version) : "null")
        .end_object();
    write_text_edits(json.key("edits"), file, edits, locator);
    json.end_object();
  }
  if (move) {
    json.begin_object().key("kind").string("rename").key("oldUri").string(locator.uri(move->first));
    json.key("newUri").string(locator.uri(move->second)).end_object();
  }
  json.end_array();
}

void write_changes(JsonWriter& json, const EditsByFile& by_file, Locator& locator) {
  json.key("changes").begin_object();
  for (const auto& [file, edits] : by_file)
    write_text_edits(json.key(locator.uri(file)), file, edits, locator);
  json.end_object();
}

}  // namespace

std::optional<std::string> workspace_edit(const std::vector<Edit>& edits, Locator& locator,
                                          const FileMove& move) {
  EditsByFile by_file;
  for (const Edit& edit : edits) {
    if (!can_edit(edit.span.file, locator)) return std::nullopt;
    by_file[edit.span.file].push_back(edit);
  }
  const Client& client = locator.editor().client();
  if (move && !client.can_rename_files) return std::nullopt;
  JsonWriter json = new_json();
  if (client.can_version_edits || client.can_create_files || move) {
    write_document_changes(json.begin_object(), by_file, move, locator);
  } else {
    write_changes(json.begin_object(), by_file, locator);
  }
  return json.end_object().finish();
}

Edit edit_towards(const SourceFile& file, std::string_view after) {
  std::string_view before = file.text;
  const auto same_start = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first;
  const size_t begin = std::string_view(before.begin(), same_start).rfind('\n') + 1;
  before.remove_prefix(begin);
  after.remove_prefix(begin);
  const auto same_end = std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first;
  const std::string_view tail(same_end.base(), before.end());
  const size_t kept = tail.size() - std::min(tail.find('\n'), tail.size());
  return {file.span(begin, file.text.size() - kept), std::string(after.substr(0, after.size() - kept))};
}

}  // namespace pipelint::lsp
