// Content hashes (XXH3) and identifiers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace ksweep {

// Unless it is wide, a hash or an id is 16 hexadecimal digits.
class Hasher {
 public:
  Hasher();
  void add(const void* bytes, std::size_t count);
  std::string digest() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

// Where one part ends and the next begins counts too.
std::uint64_t hash_bits(std::initializer_list<std::string_view> parts);
std::string hash_of(std::initializer_list<std::string_view> parts);

// 32 digits, for a name that stands for content.
std::string wide_hash(std::string_view bytes);

// Nothing if the file cannot be read; errno says why.
std::optional<std::string> hash_file(const std::string& path);

// Unique across databases.
std::string random_id();

}  // namespace ksweep
