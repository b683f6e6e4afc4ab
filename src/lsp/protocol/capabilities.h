// The capabilities that the client and the server exchange at `initialize`.
#pragma once

#include <string>

#include "lsp/protocol/position.h"

namespace pipelint::lsp {

// What the client said that it can do.
struct Client {
  PositionEncoding encoding = PositionEncoding::Utf16;
  bool can_watch_files = false;
  bool can_pull_diagnostics = false;
  bool can_refresh_diagnostics = false;
  bool can_resolve_edits = false;
  bool can_version_edits = false;
  bool can_create_files = false;
  bool can_rename_files = false;
  bool can_prepare_rename = false;
  bool can_show_markdown = false;
};

inline constexpr std::string_view kQuickFixKind = "quickfix";
inline constexpr std::string_view kFixAllKind = "source.fixAll.pipelint";

Client read_client(const Json& initialize_params);
std::string initialize_result(const Client& client);

// The parameters of the `client/registerCapability` request that asks for file events.
std::string watch_registration();

}  // namespace pipelint::lsp
