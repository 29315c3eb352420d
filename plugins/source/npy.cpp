#include "npy.hpp"

#include <ksweep/sdk/failure.hpp>

#include "expression.hpp"
#include "support/files.hpp"
#include "text.hpp"

namespace ksweep::source {
namespace {

// The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
std::string_view field(std::string_view header, std::string_view key, char opening, char closing) {
  const std::size_t start = header.find(opening, header.find(':', header.find(key)));
  if (start == std::string_view::npos) fail("its header has no ", key);
  return header.substr(start + 1, header.find(closing, start + 1) - start - 1);
}

void require_type(std::string_view stored, Element type) {
  const std::string wanted = static_cast<char>(type.kind) + std::to_string(type.bytes);
  if (stored == "<" + wanted || stored == "|" + wanted) return;
  fail("it holds '", stored, "' and not '<", wanted, "'; save it with .astype('", name_of(type),
       "'), or declare its type");
}

// A kernel sees the array that NumPy shows, whichever way it was stored.
std::string in_c_order(const std::string& fortran, const std::vector<std::size_t>& sides,
                       std::size_t width) {
  std::string bytes(fortran.size(), '\0');
  for (std::size_t from = 0; from * width < bytes.size(); ++from) {
    std::size_t to = 0;
    for (std::size_t rest = from; const std::size_t side : sides) {
      to = to * side + rest % side;
      rest /= side;
    }
    fortran.copy(&bytes[to * width], width, from * width);
  }
  return bytes;
}

std::string elements_of(std::string bytes, Element type) {
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) {
    fail("it is no .npy file; write it with numpy.save");
  }
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[8], start - 8);
  const std::string header = bytes.substr(start, length);
  require_type(field(header, "descr", '\'', '\''), type);
  Number count = 1;
  std::vector<std::size_t> sides;
  for (const std::string& side : split_words(field(header, "shape", '(', ')'), ", ")) {
    count *= sides.emplace_back(evaluate_count(side, {}));
  }
  bytes.erase(0, start + length);
  if (count * type.bytes != bytes.size()) {
    fail("its shape needs ", to_text(count * type.bytes), " bytes, but it has ", bytes.size());
  }
  if (contains(header, "True")) return in_c_order(bytes, sides, type.bytes);
  return bytes;
}

}  // namespace

std::string read_npy(const std::string& path, Element type) {
  std::optional<std::string> bytes = read_file(path);
  if (!bytes) fail("cannot read ", path);
  try {
    return elements_of(std::move(*bytes), type);
  } catch (const Failure& failure) {
    fail(path, ": ", failure.what());
  }
}

}  // namespace ksweep::source
