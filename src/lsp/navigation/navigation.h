// Go to definition, hover, completion, symbols and the compiled SQL.
#pragma once

#include "lsp/locator.h"

// The results, as JSON, of the requests about a position. The workspace must have an analysis.
namespace pipelint::lsp {

std::string definition(FileId file, const Json& params, Locator& locator);
std::string hover(FileId file, const Json& params, Locator& locator);
std::string completion(FileId file, const Json& params, Locator& locator);
std::string document_symbols(FileId file, const Json& params, Locator& locator);
std::string compiled_sql(FileId file, const Json& params, Locator& locator);

// Adds items to an array.
void add_workspace_symbols(std::string_view query, Locator& locator, JsonWriter& json);

}  // namespace pipelint::lsp
