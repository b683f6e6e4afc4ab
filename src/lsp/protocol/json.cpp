#include "lsp/protocol/json.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/json_writer.h"
#include "base/limits.h"
#include "base/utf8.h"

namespace pipelint::lsp {
namespace {

class TreeBuilder : public nlohmann::json_sax<nlohmann::json> {
 public:
  bool null() override { return add({Json::Kind::Null}); }
  bool boolean(bool value) override { return add({Json::Kind::Boolean, value ? "true" : "false"}); }
  bool number_integer(int64_t value) override { return add({Json::Kind::Number, std::to_string(value)}); }
  bool number_unsigned(uint64_t value) override { return add({Json::Kind::Number, std::to_string(value)}); }
  bool number_float(double, const std::string& text) override { return add({Json::Kind::Number, text}); }
  bool string(std::string& text) override { return add({Json::Kind::String, std::move(text)}); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override { return open(Json::Kind::Object); }
  bool end_object() override { return close(); }
  bool start_array(size_t) override { return open(Json::Kind::Array); }
  bool end_array() override { return close(); }
  bool parse_error(size_t, const std::string&, const nlohmann::json::exception&) override { return false; }

  bool key(std::string& name) override {
    open_.back().keys.push_back(std::move(name));
    return true;
  }

  Json take_root() { return std::move(open_.front().items.front()); }

 private:
  bool add(Json value) {
    open_.back().items.push_back(std::move(value));
    return true;
  }

  bool open(Json::Kind kind) {
    open_.push_back({kind});
    return open_.size() <= limits::kNestingDepth;
  }

  bool close() {
    Json value = std::move(open_.back());
    open_.pop_back();
    return add(std::move(value));
  }

  std::vector<Json> open_{1};
};

constexpr size_t kEscapeLength = 6;  // \uXXXX
enum class Surrogate : uint8_t { None, High, Low };

Surrogate surrogate_escaped_at(std::string_view text, size_t at) {
  if (at + kEscapeLength > text.size() || text.substr(at, 2) != "\\u") return Surrogate::None;
  uint32_t code = 0;
  std::from_chars(text.data() + at + 2, text.data() + at + kEscapeLength, code, 16);
  if (code >> 10 == 0x36) return Surrogate::High;
  return code >> 10 == 0x37 ? Surrogate::Low : Surrogate::None;
}

void replace_lone_surrogates(std::string& text) {
  for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const Surrogate half = surrogate_escaped_at(text, at);
    if (half == Surrogate::High && surrogate_escaped_at(text, at + kEscapeLength) == Surrogate::Low) {
      at += kEscapeLength;
    } else if (half != Surrogate::None) {
      text.replace(at, kEscapeLength, "\\ufffd");
    }
  }
}

std::string with_valid_utf8(std::string text) {
  if (is_valid_utf8(text)) return text;
  std::string valid;
  for (size_t at = 0; at < text.size();) append_utf8(valid, next_code_point(text, at));
  return valid;
}

void write(JsonWriter& json, const Json& value) {
  if (value.kind == Json::Kind::Object) {
    json.begin_object();
    for (size_t index = 0; index < value.keys.size(); ++index)
      write(json.key(value.keys[index]), value.items[index]);
    json.end_object();
  } else if (value.kind == Json::Kind::Array) {
    json.begin_array();
    for (const Json& item : value.items) write(json, item);
    json.end_array();
  } else if (value.is_string()) {
    json.string(value.text);
  } else {
    json.literal(value ? value.text : "null");
  }
}

}  // namespace

std::optional<int64_t> Json::as_integer() const {
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (kind != Kind::Number || error != std::errc() || stop != end) return std::nullopt;
  return value;
}

bool Json::lists(std::string_view wanted) const {
  return std::any_of(items.begin(), items.end(), [&](const Json& item) { return item.text == wanted; });
}

const Json& Json::operator[](std::string_view key) const {
  static const Json missing;
  const auto found = std::find(keys.begin(), keys.end(), key);
  return found == keys.end() ? missing : items[static_cast<size_t>(found - keys.begin())];
}

std::optional<Json> parse_json(std::string text) {
  replace_lone_surrogates(text);
  TreeBuilder builder;
  if (!nlohmann::json::sax_parse(with_valid_utf8(std::move(text)), &builder)) return std::nullopt;
  return builder.take_root();
}

std::string to_text(const Json& value) {
  JsonWriter json(JsonLayout::OneLine);
  write(json, value);
  return json.finish();
}

}  // namespace pipelint::lsp
