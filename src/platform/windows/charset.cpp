#include "platform/charset.h"

#include <charconv>
#include <map>

#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

// Zero if the name is not the prefix and a number.
UINT number_after(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return 0;
  UINT number = 0;
  const char* const end = name.data() + name.size();
  return std::from_chars(name.data() + prefix.size(), end, number).ptr == end ? number : 0;
}

// Zero if it is unknown.
UINT code_page_of(std::string name) {
  constexpr UINT kBeforeIso8859 = 28590;
  static const std::map<std::string_view, UINT> named = {
      {"big5", 950},     {"eucjp", 20932},  {"euckr", 949},      {"gb18030", 54936},
      {"gb2312", 936},   {"gbk", 936},      {"koi8r", 20866},    {"koi8u", 21866},
      {"latin1", 28591}, {"latin2", 28592}, {"latin3", 28593},   {"latin4", 28594},
      {"latin5", 28599}, {"latin9", 28605}, {"macroman", 10000}, {"tis620", 874},
  };
  std::erase(name, '-');
  if (const auto found = named.find(name); found != named.end()) return found->second;
  if (const UINT part = number_after("iso8859", name)) return kBeforeIso8859 + part;
  return number_after(name.starts_with("cp") ? "cp" : "windows", name);
}

}  // namespace

std::optional<std::string> convert_to_utf8(std::string_view bytes, const std::string& charset) {
  const UINT page = code_page_of(charset);
  if (page == 0 || IsValidCodePage(page) == 0) return std::nullopt;
  std::wstring text(bytes.size(), L'\0');
  const int size = static_cast<int>(bytes.size());
  text.resize(MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, bytes.data(), size, text.data(), size));
  if (text.empty() && !bytes.empty()) return std::nullopt;
  return narrow(text);
}

}  // namespace pipelint::platform
