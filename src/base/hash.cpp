#include "base/hash.h"

#include <fmt/core.h>

namespace pipelint {

std::string stable_digest(std::string_view text) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char c : text) digest = (digest ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", digest);
}

}  // namespace pipelint
