// Each pair is copied into two plain matrices, whose rows are multiplied in double precision.
#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <ksweep/sdk/host_memory.hpp>
#include <set>

namespace contraction {
namespace {

struct Tensor {
  Indices indices;
  std::vector<double> parts[2];  // real and imaginary
  double scale = 1;
};

struct Roles {
  Indices shared, left, right, summed;
};

Indices joined(Indices a, const Indices& b, const Indices& c) {
  a.insert(a.end(), b.begin(), b.end());
  a.insert(a.end(), c.begin(), c.end());
  return a;
}

std::vector<Roles> find_roles(const Network& network, const Order& order) {
  std::vector<std::set<Index>> sets;
  std::vector<int> users(network.extents.size(), 0);
  for (const Indices& tensor : network.tensors) {
    for (const Index index : sets.emplace_back(tensor.begin(), tensor.end())) ++users[index];
  }
  for (const Index index : network.output) ++users[index];
  std::vector<Roles> all;
  std::set<std::size_t> used;
  for (const Pair& pair : order) {
    const std::set<Index> left = sets.at(pair.left);
    const std::set<Index> right =
        pair.right == Pair::none ? std::set<Index>() : sets.at(pair.right);
    used.insert(pair.left);
    if (pair.right != Pair::none) used.insert(pair.right);
    std::set<Index> either = left;
    either.insert(right.begin(), right.end());
    Roles& roles = all.emplace_back();
    std::set<Index>& kept = sets.emplace_back();
    for (const Index index : either) {
      const int here = int{left.contains(index)} + int{right.contains(index)};
      users[index] -= here;
      if (users[index] == 0) {
        roles.summed.push_back(index);
        continue;
      }
      ++users[index];
      kept.insert(index);
      (here == 2 ? roles.shared : left.contains(index) ? roles.left : roles.right).push_back(index);
    }
  }
  const auto joins =
      std::ranges::count_if(order, [](const Pair& pair) { return pair.right != Pair::none; });
  if (used.size() + 1 != sets.size() || joins + 1 != std::ssize(network.tensors)) {
    ksweep::fail("the order of contraction does not use each tensor once");
  }
  return all;
}

void require_room(const Network& network, const std::vector<Roles>& all, unsigned parts) {
  double largest = 0;
  for (const Roles& roles : all) {
    // The operands are held twice, and so is the last result.
    largest = std::max(largest, network.size(joined(roles.shared, roles.left, roles.summed)) +
                                    network.size(joined(roles.shared, roles.right, roles.summed)) +
                                    network.size(joined(roles.shared, roles.left, roles.right)));
  }
  const double bytes = 2 * largest * parts * sizeof(double);
  if (bytes > ksweep::available_host_bytes()) {
    ksweep::out_of_memory("the reference, which does not slice, needs ", std::ceil(bytes / 1e9),
                          " GB on the host; choose a smaller network or extent");
  }
}

// With these indices, in row-major order.
std::vector<double> rearranged(const Network& network, const Tensor& tensor, unsigned part,
                               const Indices& indices) {
  std::vector<std::size_t> places = {0};
  places.reserve(static_cast<std::size_t>(network.size(indices)));
  for (std::size_t i = indices.size(); i-- > 0;) {
    std::size_t stride = 0;
    for (const Index own : tensor.indices)
      stride = stride * network.extents[own] + (own == indices[i]);
    const std::size_t inner = places.size();
    while (places.size() < inner * network.extents[indices[i]])
      places.push_back(places[places.size() - inner] + stride);
  }
  std::vector<double> elements(places.size());
  std::ranges::transform(places, elements.begin(),
                         [&](std::size_t place) { return tensor.parts[part][place]; });
  return elements;
}

// c[matrix][i][j] += sign * (row i of a[matrix]) . (row j of b[matrix])
void add_products(const Network& network, const Roles& roles, double sign,
                  const std::vector<double>& a, const std::vector<double>& b,
                  std::vector<double>& c) {
  constexpr std::size_t block = 32;
  const auto size = [&](const Indices& indices) {
    return static_cast<std::size_t>(network.size(indices));
  };
  const std::size_t matrices = size(roles.shared);
  const std::size_t height = size(roles.left);
  const std::size_t width = size(roles.right);
  const std::size_t length = size(roles.summed);
#pragma omp parallel for collapse(3) if (c.size() * length > 1 << 16)
  for (std::size_t matrix = 0; matrix < matrices; ++matrix) {
    for (std::size_t first = 0; first < width; first += block) {
      for (std::size_t i = 0; i < height; ++i) {
        for (std::size_t j = first; j < std::min(first + block, width); ++j) {
          const double* x = &a[(matrix * height + i) * length];
          const double* y = &b[(matrix * width + j) * length];
          double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
          for (std::size_t k = 0; k < length; ++k) sum += x[k] * y[k];
          c[(matrix * height + i) * width + j] += sign * sum;
        }
      }
    }
  }
}

// Squaring tiny elements as they are would give 0.
double root_mean_square(const Tensor& tensor) {
  double largest = 0;
  for (const auto& part : tensor.parts) {
    for (const double element : part) largest = std::max(largest, std::abs(element));
  }
  if (largest == 0) return 0;
  double squares = 0;
  for (const auto& part : tensor.parts) {
    for (const double element : part) squares += (element / largest) * (element / largest);
  }
  return largest * std::sqrt(squares / static_cast<double>(tensor.parts[0].size()));
}

Tensor contract(const Network& network, const Roles& roles, Tensor left, Tensor right,
                unsigned parts) {
  for (unsigned part = 0; part < parts; ++part) {
    left.parts[part] =
        rearranged(network, left, part, joined(roles.shared, roles.left, roles.summed));
    right.parts[part] =
        rearranged(network, right, part, joined(roles.shared, roles.right, roles.summed));
  }
  Tensor result{joined(roles.shared, roles.left, roles.right)};
  for (unsigned a = 0; a < parts; ++a) {
    for (unsigned b = 0; b < parts; ++b) {
      std::vector<double>& sums = result.parts[a ^ b];
      sums.resize(static_cast<std::size_t>(network.size(result.indices)));
      add_products(network, roles, a + b == 2 ? -1 : 1, left.parts[a], right.parts[b], sums);
    }
  }
  result.scale = root_mean_square(result);
  if (result.parts[0].size() == 1) {
    result.scale =
        std::max(result.scale, left.scale * right.scale * std::sqrt(network.size(roles.summed)));
  }
  return result;
}

}  // namespace

template <class Real>
Reference reference_result(const Network& network, const Order& order, std::span<const Real> values,
                           unsigned parts) {
  const std::vector<Roles> roles = find_roles(network, order);
  require_room(network, roles, parts);
  std::vector<Tensor> tensors;
  for (auto value = values.begin(); const Indices& indices : network.tensors) {
    Tensor& tensor = tensors.emplace_back(Tensor{indices});
    const auto count = parts * static_cast<std::size_t>(network.size(indices));
    for (std::size_t i = 0; i < count; ++i) tensor.parts[i % parts].push_back(*value++);
    tensor.scale = root_mean_square(tensor);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    Tensor right =
        order[i].right == Pair::none ? Tensor{{}, {{1}, {0}}} : std::move(tensors[order[i].right]);
    tensors.push_back(
        contract(network, roles[i], std::move(tensors[order[i].left]), std::move(right), parts));
  }
  Reference reference{std::vector<double>(parts * tensors.back().parts[0].size()),
                      tensors.back().scale};
  for (unsigned part = 0; part < parts; ++part) {
    const std::vector<double> elements = rearranged(network, tensors.back(), part, network.output);
    for (std::size_t i = 0; i < elements.size(); ++i)
      reference.elements[i * parts + part] = elements[i];
  }
  return reference;
}

template Reference reference_result(const Network&, const Order&, std::span<const float>, unsigned);
template Reference reference_result(const Network&, const Order&, std::span<const double>,
                                    unsigned);

}  // namespace contraction
