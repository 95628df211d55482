#include "util/random.hpp"

#include <unistd.h>

#include <string_view>

#include "util/error.hpp"

namespace ml_task {

std::int64_t random_below(std::int64_t bound) {
  std::uint64_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) {
    throw errno_error("get random numbers");
  }
  return static_cast<std::int64_t>(bits % static_cast<std::uint64_t>(bound));
}

std::string random_word(std::size_t length) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::string word(length, ' ');
  for (char& letter : word) {
    letter = alphabet[random_below(alphabet.size())];
  }
  return word;
}

}  // namespace ml_task
