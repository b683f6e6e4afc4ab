// For the static Linux builds. zig's C library compares and searches a byte at a time; these take eight.
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's lowest byte must be its first");

enum { kWord = sizeof(uint64_t) };

static uint64_t word_at(const unsigned char* bytes) {
  uint64_t word;
  __builtin_memcpy(&word, bytes, kWord);
  return word;
}

static size_t first_set_byte(uint64_t word) { return (size_t)__builtin_ctzll(word) / 8; }

// The top bit of each byte of the word that equals `byte`.
static uint64_t places_of(unsigned char byte, uint64_t word) {
  const uint64_t ones = 0x0101010101010101;
  const uint64_t low_bits = ones * 0x7f;
  word ^= ones * byte;
  return ~(((word & low_bits) + low_bits) | word | low_bits);
}

int memcmp(const void* left, const void* right, size_t size) {
  const unsigned char* a = left;
  const unsigned char* b = right;
  if (size < kWord) {
    for (size_t at = 0; at < size; ++at) {
      if (a[at] != b[at]) return a[at] - b[at];
    }
    return 0;
  }
  for (size_t at = 0;; at += kWord) {
    if (at > size - kWord) at = size - kWord;  // the last word may overlap the one before
    const uint64_t difference = word_at(a + at) ^ word_at(b + at);
    if (difference != 0) return a[at + first_set_byte(difference)] - b[at + first_set_byte(difference)];
    if (at == size - kWord) return 0;
  }
}

int bcmp(const void* left, const void* right, size_t size) { return memcmp(left, right, size); }

void* memchr(const void* start, int wanted, size_t size) {
  const unsigned char* bytes = start;
  // Only aligned words are read: a caller may give a size past the end of memory, if the byte comes before.
  for (; size > 0 && (uintptr_t)bytes % kWord != 0; ++bytes, --size) {
    if (*bytes == (unsigned char)wanted) return (void*)bytes;
  }
  for (; size >= kWord; bytes += kWord, size -= kWord) {
    const uint64_t found = places_of((unsigned char)wanted, word_at(bytes));
    if (found != 0) return (void*)(bytes + first_set_byte(found));
  }
  for (; size > 0; ++bytes, --size) {
    if (*bytes == (unsigned char)wanted) return (void*)bytes;
  }
  return NULL;
}

// Compares only where the first and the last byte fit.
void* memmem(const void* whole, size_t size, const void* wanted, size_t length) {
  const unsigned char* text = whole;
  const unsigned char* part = wanted;
  if (length == 0) return (void*)text;
  for (; size >= length + kWord - 1; text += kWord, size -= kWord) {
    uint64_t fits =
        places_of(part[0], word_at(text)) & places_of(part[length - 1], word_at(text + length - 1));
    for (; fits != 0; fits &= fits - 1) {
      if (memcmp(text + first_set_byte(fits), part, length) == 0) return (void*)(text + first_set_byte(fits));
    }
  }
  for (; size >= length; ++text, --size) {
    if (memcmp(text, part, length) == 0) return (void*)text;
  }
  return NULL;
}
