#include "base/hash.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>

namespace pipelint {

// Each step of std::hash waits for the one before. These lanes do not.
Hash hash_long_text(std::string_view text) {
  std::array<Hash, 4> lanes{text.size(), 1, 2, 3};
  for (; text.size() >= sizeof lanes; text.remove_prefix(sizeof lanes)) {
    std::array<Hash, 4> words;
    std::memcpy(words.data(), text.data(), sizeof words);
    const auto mix = [](Hash lane, Hash word) {
      return std::rotl(lane + word * 0xc2b2ae3d27d4eb4f, 31) * 0x9e3779b185ebca87;
    };
    lanes = {mix(lanes[0], words[0]), mix(lanes[1], words[1]), mix(lanes[2], words[2]),
             mix(lanes[3], words[3])};
  }
  Hash hash = std::hash<std::string_view>()(text);
  for (const Hash lane : lanes) hash = hash_combine(hash, lane);
  return hash;
}

std::string stable_digest(std::string_view text) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char c : text) digest = (digest ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", digest);
}

}  // namespace pipelint
