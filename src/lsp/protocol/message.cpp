#include "lsp/protocol/message.h"

#include <fmt/core.h>

#include "base/text.h"

namespace pipelint::lsp {
namespace {

std::string id_as_json(const Json& id) {
  return id.is_string() || id.kind == Json::Kind::Number ? to_text(id) : "null";
}

// Empty for a well-formed request or notification.
std::string fault_of(const Json& body) {
  if (body.kind != Json::Kind::Object) return "a message must be a JSON object";
  if (!body["jsonrpc"].is_string() || body["jsonrpc"].text != "2.0") return "`jsonrpc` must be \"2.0\"";
  if (!body["method"].is_string()) return "`method` must be a string";
  if (body["id"].kind != Json::Kind::Missing && id_as_json(body["id"]) == "null")
    return "`id` must be a number or a string";
  const Json& params = body["params"];
  if (params && params.kind != Json::Kind::Object && params.kind != Json::Kind::Array)
    return "`params` must be an object or an array";
  return "";
}

bool is_response(const Json& body) {
  return !body["method"] && (has_item(body.keys, "result") || has_item(body.keys, "error"));
}

}  // namespace

bool Message::cancels(std::string_view request_id) const {
  return method == "$/cancelRequest" && id_as_json(params()["id"]) == request_id;
}

Message malformed_message(ErrorCode code, const std::string& reason) {
  return {.fault = ProtocolError(code, reason)};
}

Message parse_message(std::string text) {
  std::optional<Json> body = parse_json(std::move(text));
  if (!body) return malformed_message(ErrorCode::ParseError, "the message is not valid JSON");
  if (is_response(*body)) return {Message::Kind::Response};
  Message message{.id = id_as_json((*body)["id"])};
  if (const std::string fault = fault_of(*body); !fault.empty()) {
    message.fault = ProtocolError(ErrorCode::InvalidRequest, fault);
    return message;
  }
  message.kind = (*body)["id"] ? Message::Kind::Request : Message::Kind::Notification;
  message.method = (*body)["method"].text;
  message.body = std::move(*body);
  return message;
}

const std::string& require_string(const Json& object, std::string_view key) {
  if (object[key].is_string()) return object[key].text;
  throw ProtocolError(ErrorCode::InvalidParams, fmt::format("`{}` must be a string", key));
}

int64_t require_integer(const Json& object, std::string_view key) {
  if (const auto value = object[key].as_integer()) return *value;
  throw ProtocolError(ErrorCode::InvalidParams, fmt::format("`{}` must be an integer", key));
}

}  // namespace pipelint::lsp
