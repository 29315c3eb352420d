// A strategy for choosing among candidates, which it knows by their indices.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>
#include "plan/plan.hpp"

namespace ksweep {

// How each candidate did: nothing if it is untried, and infinity if it gave no verified time.
using Observations = std::vector<std::optional<double>>;

class Searcher {
 public:
  virtual ~Searcher() = default;

  // At least one and at most `most` untried candidates, of which there are that many.
  virtual std::vector<std::size_t> ask(const Observations& observed, std::size_t most) = 0;
};

// Each is in the file of its name.
std::unique_ptr<Searcher> exhaustive_searcher();
std::unique_ptr<Searcher> random_searcher(std::size_t candidates, std::uint64_t seed);
std::unique_ptr<Searcher> adaptive_searcher(std::vector<const Trial*> candidates,
                                            std::uint64_t seed);

}  // namespace ksweep
