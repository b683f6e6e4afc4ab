#include "platform/charset.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

namespace pipelint::platform {

std::optional<std::string> convert_to_utf8(std::string_view bytes, const std::string& charset) {
  iconv_t converter = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text;
  bool is_stuck = false;
  char* in = const_cast<char*>(bytes.data());  // iconv does not write to it
  for (size_t unread = bytes.size(); unread > 0 && !is_stuck;) {
    std::array<char, 4096> buffer;
    char* out = buffer.data();
    size_t room = buffer.size();
    is_stuck = iconv(converter, &in, &unread, &out, &room) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), out);
  }
  iconv_close(converter);
  if (is_stuck) return std::nullopt;
  return text;
}

}  // namespace pipelint::platform
