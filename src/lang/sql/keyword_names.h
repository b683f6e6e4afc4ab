// Finds the keywords that a query uses as names, as some dialects let it.
#pragma once

#include <span>

#include "lang/sql/lexer.h"

namespace pipelint::sql {

// Makes ordinary words of them, which the parser takes for no keyword. The last token is the End.
void demote_keyword_names(std::span<Token> tokens, Dialect dialect);

}  // namespace pipelint::sql
