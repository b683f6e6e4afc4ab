// JSON-RPC's messages and errors.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "lsp/protocol/json.h"

namespace pipelint::lsp {

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  RequestFailed = -32803,
};

// Becomes the error of a response.
struct ProtocolError : std::runtime_error {
  ProtocolError(ErrorCode error_code, const std::string& message)
      : runtime_error(message), code(error_code) {}

  ErrorCode code;
};

// One JSON-RPC message from the client.
struct Message {
  enum class Kind : uint8_t { Request, Notification, Response, Malformed };

  Kind kind = Kind::Malformed;
  std::string id = "null";  // as JSON
  std::string method;
  Json body;
  std::optional<ProtocolError> fault;  // of a malformed one

  const Json& params() const { return body["params"]; }
  bool cancels(std::string_view request_id) const;
};

Message parse_message(std::string text);
Message malformed_message(ErrorCode code, const std::string& reason);

// Both throw InvalidParams when the field is missing or of another type.
const std::string& require_string(const Json& object, std::string_view key);
int64_t require_integer(const Json& object, std::string_view key);

}  // namespace pipelint::lsp
