// Small files with the graph or the refusal that each must give.
#pragma once

#include <vector>

#include "helpers.hpp"

namespace ksweep::test {

inline const graph::LoadOptions weighted{.weighted = true};
inline const graph::LoadOptions directed{.directed = true};

struct Case {
  std::string name;
  std::string content;
  std::string outcome;  // the graph's picture, or part of the refusal
  graph::LoadOptions options;
  std::string note;
};

inline void check_accepted(const std::vector<Case>& cases) {
  const Scratch scratch;
  for (const Case& good : cases) {
    CAPTURE(good.name, good.content);
    graph::LoadedGraph loaded;
    CHECK_NOTHROW(loaded = graph::load_graph(scratch.write(good.name, good.content), good.options));
    if (loaded.names.count == 0) continue;
    CHECK(picture(loaded) == good.outcome);
    if (!good.note.empty()) CHECK_THAT(loaded.report.summary(), contains(good.note));
  }
}

inline void check_refused(const std::vector<Case>& cases) {
  const Scratch scratch;
  for (const Case& bad : cases) {
    CAPTURE(bad.name, bad.content);
    const std::string path = scratch.write(bad.name, bad.content);
    CHECK_THROWS_WITH(graph::load_graph(path, bad.options), contains(path + bad.outcome));
    CHECK_THROWS_AS(graph::check_spec(path, bad.options), graph::InputError);
  }
}

}  // namespace ksweep::test
