#include "lsp/protocol/capabilities.h"

#include <array>

#include "base/embedded.h"
#include "lsp/protocol/outbox.h"

namespace pipelint::lsp {
namespace {

constexpr std::array<std::string_view, 3> kEncodingNames = {"utf-8", "utf-16", "utf-32"};

PositionEncoding preferred_encoding(const Json& offered) {
  for (const Json& name : offered.items) {
    for (size_t index = 0; index < kEncodingNames.size(); ++index) {
      if (name.text == kEncodingNames[index]) return static_cast<PositionEncoding>(index);
    }
  }
  return PositionEncoding::Utf16;
}

void write_capabilities(JsonWriter& json, const Client& client) {
  json.begin_object();
  json.key("positionEncoding").string(kEncodingNames[static_cast<size_t>(client.encoding)]);
  json.key("textDocumentSync").literal(R"({"openClose":true,"change":2,"save":{"includeText":false}})");
  json.key("workspace").literal(R"({"workspaceFolders":{"supported":true,"changeNotifications":true}})");
  json.key("definitionProvider").boolean(true).key("hoverProvider").boolean(true);
  json.key("completionProvider").literal(R"({"triggerCharacters":["'","\"","."]})");
  json.key("referencesProvider").boolean(true).key("renameProvider");
  client.can_prepare_rename ? json.literal(R"({"prepareProvider":true})") : json.boolean(true);
  json.key("documentSymbolProvider").boolean(true).key("workspaceSymbolProvider").boolean(true);
  json.key("codeActionProvider").begin_object().key("resolveProvider").boolean(true);
  json.key("codeActionKinds")
      .begin_array()
      .string(kQuickFixKind)
      .string(kFixAllKind)
      .end_array()
      .end_object();
  if (client.can_pull_diagnostics) {
    json.key("diagnosticProvider")
        .literal(R"({"identifier":"pipelint","interFileDependencies":true,"workspaceDiagnostics":false})");
  }
  json.end_object();
}

}  // namespace

Client read_client(const Json& initialize_params) {
  const Json& capabilities = initialize_params["capabilities"];
  const Json& workspace = capabilities["workspace"];
  const Json& document = capabilities["textDocument"];
  Client client;
  client.encoding = preferred_encoding(capabilities["general"]["positionEncodings"]);
  client.can_watch_files = workspace["didChangeWatchedFiles"]["dynamicRegistration"].is_true();
  client.can_refresh_diagnostics = workspace["diagnostics"]["refreshSupport"].is_true();
  // A Neovim that cannot be told to pull again would show stale findings in all but the edited buffer.
  const bool would_go_stale =
      !client.can_refresh_diagnostics && initialize_params["clientInfo"]["name"].text == "Neovim";
  client.can_pull_diagnostics = document["diagnostic"] && !would_go_stale;
  client.can_resolve_edits = document["codeAction"]["dataSupport"].is_true() &&
                             document["codeAction"]["resolveSupport"]["properties"].lists("edit");
  client.can_create_files = workspace["workspaceEdit"]["resourceOperations"].lists("create");
  client.can_rename_files = workspace["workspaceEdit"]["resourceOperations"].lists("rename");
  client.can_prepare_rename = document["rename"]["prepareSupport"].is_true();
  client.can_version_edits = workspace["workspaceEdit"]["documentChanges"].is_true();
  client.can_show_markdown = document["hover"]["contentFormat"].lists("markdown");
  return client;
}

std::string initialize_result(const Client& client) {
  JsonWriter json = new_json();
  write_capabilities(json.begin_object().key("capabilities"), client);
  json.key("serverInfo").begin_object().key("name").string("pipelint").key("version").string(version());
  return json.end_object().end_object().finish();
}

// Everything, since a DAG may read any file, and a folder that is renamed or deleted is one event.
std::string watch_registration() {
  return R"({"registrations":[{"id":"files","method":"workspace/didChangeWatchedFiles",)"
         R"("registerOptions":{"watchers":[{"globPattern":"**/*"}]}}]})";
}

}  // namespace pipelint::lsp
