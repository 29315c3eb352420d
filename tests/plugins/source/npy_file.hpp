#pragma once

#include <string>
#include <vector>

namespace ksweep::test {

// As numpy.save writes it, but for the padding.
inline std::string npy_file(const std::vector<float>& values, const std::string& shape,
                            const std::string& fortran_order = "False") {
  const std::string header =
      "{'descr': '<f4', 'fortran_order': " + fortran_order + ", 'shape': (" + shape + "), }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

}  // namespace ksweep::test
