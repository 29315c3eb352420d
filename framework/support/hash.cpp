#include "support/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstdio>
#include <new>
#include <random>
#include <vector>

namespace ksweep {
namespace {

std::string hexadecimal(std::uint64_t bits) { return fmt::format("{:016x}", bits); }

}  // namespace

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void Hasher::add(const void* bytes, std::size_t count) {
  XXH3_64bits_update(state_.get(), bytes, count);
}

std::string Hasher::digest() const { return hexadecimal(XXH3_64bits_digest(state_.get())); }

std::uint64_t hash_bits(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (const std::string_view part : parts) {
    joined.append(std::to_string(part.size())).append(":").append(part);
  }
  return XXH3_64bits(joined.data(), joined.size());
}

std::string hash_of(std::initializer_list<std::string_view> parts) {
  return hexadecimal(hash_bits(parts));
}

std::string wide_hash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return hexadecimal(hash.high64) + hexadecimal(hash.low64);
}

std::optional<std::string> hash_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) return std::nullopt;
  Hasher hasher;
  std::vector<char> chunk(1 << 18);
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    hasher.add(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) return std::nullopt;
  return hasher.digest();
}

std::string random_id() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device entropy;
    std::seed_seq seed{entropy(), entropy(), entropy(), entropy()};
    return std::mt19937_64(seed);
  }();
  return hexadecimal(generator());
}

}  // namespace ksweep
