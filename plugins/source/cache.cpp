// An entry is the hash of the rest, the PTX, a NUL and the cubin.
#include "cache.hpp"

#include <ksweep/sdk/environment.hpp>

namespace ksweep::source {
namespace {

constexpr std::size_t hash_digits = 32;

// Empty if there is no place for a cache.
std::string path_of(const std::string& key) {
  const std::string folder = cache_folder("kernels");
  return folder.empty() ? "" : folder + '/' + key;
}

}  // namespace

std::optional<Compiled> load_cached(const std::string& key) {
  const std::string entry = read_file(path_of(key)).value_or("");
  if (entry.size() <= hash_digits) return std::nullopt;
  const std::string body = entry.substr(hash_digits);
  if (!entry.starts_with(hash_of(body))) return std::nullopt;
  const std::size_t end_of_ptx = body.find('\0');
  return Compiled{body.substr(end_of_ptx + 1), body.substr(0, end_of_ptx)};
}

void store_cached(const std::string& key, const Compiled& compiled) {
  const std::string body = compiled.ptx + '\0' + compiled.cubin;
  if (const std::string path = path_of(key); !path.empty()) write_file(path, hash_of(body) + body);
}

}  // namespace ksweep::source
