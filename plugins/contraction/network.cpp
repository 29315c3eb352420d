#include "network.hpp"

#include <algorithm>
#include <charconv>
#include <ksweep/sdk/failure.hpp>
#include <sstream>
#include <string_view>

#include "support/text.hpp"

namespace contraction {
namespace {

using ksweep::fail;
using ksweep::split;

constexpr std::uint64_t most_tensors = 4096;
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// 0 unless all of the text is a number from 1 to 2^32 - 1.
std::uint64_t positive(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? number : 0;
}

void require_few_tensors(double count) {
  if (count > most_tensors) {
    fail("the network has more than ", most_tensors,
         " tensors, the most that can be ordered; choose a smaller one");
  }
}

Indices indices_of(const std::string& term) {
  Indices indices;
  for (const char c : term) {
    if (letters.find(c) == letters.npos) {
      fail("the network's term '", term, "' may hold only letters, one for each index");
    }
    indices.push_back(letters.find(c));
  }
  return indices;
}

void set_extents(Network& network, std::string_view inputs, std::string extents) {
  std::ranges::replace(extents, ',', ' ');
  std::istringstream words(extents);
  for (std::string word; words >> word;) {
    if (word.size() < 3 || word[1] != '=' || positive(word.substr(2)) == 0) {
      fail("write extents as \"a=64 b=8\", with numbers from 1; not as '", word, "'");
    }
    if (inputs.find(word[0]) == inputs.npos)
      fail("extents names '", word[0], "', which the network lacks");
    network.extents[letters.find(word[0])] = positive(word.substr(2));
  }
}

Network from_einsum(std::string text, std::uint64_t extent, const std::string& extents) {
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  if (arrow == text.npos) {
    fail("the network '", text,
         "' has no \"->\"; write it as \"ab,bc->ac\", which on the command line "
         "needs --set-literal, or as chain:N, grid:RxC or circuit:RxCxD");
  }
  const std::string inputs = text.substr(0, arrow);
  const std::string output = text.substr(arrow + 2);
  if (inputs.empty()) fail("the network '", text, "' has no tensor before its \"->\"");
  require_few_tensors(static_cast<double>(std::ranges::count(inputs, ',')) + 1);
  Network network{.output = indices_of(output), .extents = std::vector(letters.size(), extent)};
  for (const std::string& term : split(inputs, ',')) network.tensors.push_back(indices_of(term));
  for (const char c : output) {
    if (inputs.find(c) == inputs.npos)
      fail("the result's index '", c, "' is in no tensor of '", text, "'");
    if (std::ranges::count(output, c) > 1)
      fail("the result of '", text, "' has the index '", c, "' twice");
  }
  set_extents(network, inputs, extents);
  return network;
}

Index add_index(Network& network, std::uint64_t extent) {
  network.extents.push_back(extent);
  return network.extents.size() - 1;
}

Network chain(Index length, std::uint64_t extent) {
  require_few_tensors(length);
  Network network{.output = {0, length}, .extents = std::vector(length + 1, extent)};
  for (Index i = 0; i < length; ++i) network.tensors.push_back({i, i + 1});
  return network;
}

Network grid(std::size_t rows, std::size_t columns, std::uint64_t extent) {
  require_few_tensors(static_cast<double>(rows) * static_cast<double>(columns));
  Network network{.tensors = std::vector<Indices>(rows * columns)};
  const auto bond = [&](std::size_t a, std::size_t b) {
    network.tensors[a].push_back(add_index(network, extent));
    network.tensors[b].push_back(network.tensors[a].back());
  };
  for (std::size_t site = 0; site < rows * columns; ++site) {
    if (site % columns + 1 < columns) bond(site, site + 1);
    if (site / columns + 1 < rows) bond(site, site + columns);
  }
  return network;
}

// The layers take in turn the even and odd pairs along the rows, and then along the columns.
Network circuit(std::size_t rows, std::size_t columns, std::size_t depth) {
  const std::size_t qubits = rows * columns;
  if (qubits == 1) fail("a circuit needs at least two qubits");
  require_few_tensors(std::max(2.0 * static_cast<double>(qubits), static_cast<double>(depth)));
  Network network{.is_circuit = true};
  Indices wires(qubits);
  for (Index& wire : wires) network.tensors.push_back({wire = add_index(network, 2)});
  for (std::size_t turn = 0, layers = 0; layers < depth; ++turn) {
    const std::size_t before = network.tensors.size();
    const bool is_along_rows = turn % 4 < 2;
    for (std::size_t a = 0; a < qubits; ++a) {
      const std::size_t place = is_along_rows ? a % columns : a / columns;
      if (place % 2 != turn % 2 || place + 1 == (is_along_rows ? columns : rows)) continue;
      const std::size_t b = a + (is_along_rows ? 1 : columns);
      const Index after_a = add_index(network, 2);
      const Index after_b = add_index(network, 2);
      network.tensors.push_back({after_a, after_b, wires[a], wires[b]});
      wires[a] = after_a;
      wires[b] = after_b;
    }
    layers += network.tensors.size() > before;
    require_few_tensors(static_cast<double>(network.tensors.size() + qubits));
  }
  for (const Index wire : wires) network.tensors.push_back({wire});
  return network;
}

}  // namespace

Network read_network(const std::string& text, std::uint64_t extent, const std::string& extents) {
  const std::size_t colon = text.find(':');
  if (colon == text.npos) return from_einsum(text, extent, extents);
  if (!extents.empty())
    fail("extents names the letters of an einsum string; for '", text, "' give extent");
  const std::string kind = text.substr(0, colon);
  std::vector<std::uint64_t> sizes;
  for (const std::string& part : split(text.substr(colon + 1), 'x'))
    sizes.push_back(positive(part));
  if (std::ranges::count(sizes, 0) == 0) {
    if (kind == "chain" && sizes.size() == 1) return chain(sizes[0], extent);
    if (kind == "grid" && sizes.size() == 2) return grid(sizes[0], sizes[1], extent);
    if (kind == "circuit" && sizes.size() == 3) return circuit(sizes[0], sizes[1], sizes[2]);
  }
  fail("there is no network '", text,
       "'; the generators are chain:N, grid:RxC and circuit:RxCxD, with numbers from 1");
}

}  // namespace contraction
