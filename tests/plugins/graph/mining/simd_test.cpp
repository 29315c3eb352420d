// Each level of set operations that this CPU has, against the definitions and through the kernels.
#include "ksweep/graph/simd.hpp"

#include <cstdlib>
#include <random>

#include "plugins/graph/support/campaigns.hpp"

namespace ksweep::test {
namespace {

using namespace graph;

class RandomBits {
 public:
  unsigned below(unsigned bound) { return random_() % bound; }

  // From full to empty.
  std::vector<Word> words(unsigned count) {
    std::vector<Word> words(count, ~Word{0});
    for (unsigned halvings = below(9); halvings > 0; --halvings) {
      for (Word& word : words) word &= random_();
    }
    return words;
  }

 private:
  std::mt19937_64 random_{1};
};

bool holds(const std::vector<Word>& set, Vertex v) { return has_bit(set.data(), set.size(), v); }

void check_members(Simd level, RandomBits& random) {
  const std::vector<Word> set = random.words(40);
  std::vector<Vertex> vertices(random.below(word_bits + 1));
  Word expected = 0;
  for (Vertex i = 0; i < vertices.size(); ++i) {
    vertices[i] = random.below(40 * word_bits);
    if (holds(set, vertices[i])) expected |= bit_of(i);
  }
  const VertexList list{vertices.data(), static_cast<Vertex>(vertices.size())};
  const auto find = [&](auto sets) { return decltype(sets)::members(set.data(), list); };
  CHECK(with_simd(level, find) == expected);
}

void check_common(Simd level, RandomBits& random) {
  const unsigned lines = random.below(4);
  const std::vector<Word> a = random.words(lines * line_words);
  const std::vector<Word> b = random.words(lines * line_words);
  std::uint64_t expected = 0;
  for (Vertex v = 0; v < lines * line_bits; ++v) expected += holds(a, v) && holds(b, v);
  const auto count = [&](auto sets) {
    return decltype(sets)::count_common(a.data(), b.data(), lines);
  };
  CHECK(with_simd(level, count) == expected);
}

void check_edges(Simd level, RandomBits& random) {
  const unsigned words = random.below(3) + 1;
  const std::size_t height = BitPlanes::height_for(words * word_bits);
  std::vector<Word> memory = random.words(words * height);
  const BitPlanes lower{memory.data(), height};
  const std::vector<Word> set = random.words(words);
  std::uint64_t expected = 0;
  for (Vertex v = 0; v < words * word_bits; ++v) {
    lower.plane(v / word_bits)[v] &= bit_of(v) - 1;
    for (Vertex w = 0; w < v && holds(set, v); ++w) {
      expected += holds(set, w) && (lower.plane(w / word_bits)[v] & bit_of(w)) != 0;
    }
  }
  const auto count = [&](auto sets) {
    return decltype(sets)::count_edges(lower, set.data(), words);
  };
  CHECK(with_simd(level, count) == expected);
}

Simd level_with(const char* setting) {
  setenv("KSWEEP_SIMD", setting, 1);
  const Simd level = simd_level();
  unsetenv("KSWEEP_SIMD");
  return level;
}

void check_level(Simd level, const std::string& name) {
  SKIP_UNLESS(level <= level_with(""), "this CPU lacks " + name);
  REQUIRE(level_with(name.c_str()) == level);
  RandomBits random;
  for (int round = 0; round < 300; ++round) {
    for (const auto check : {check_members, check_common, check_edges}) {
      check(level, random);
    }
  }

  // The references judge. Each graph has both hubs and other vertices, and kron:12 has long rows.
  Session session;
  session.environment.push_back("KSWEEP_SIMD=" + name);
  run_verified(session, {{"triangles", "cpu", {"kron:14", "uniform:13"}},
                         {"cliques", "cpu", {"kron:12", "uniform:13"}, "k = [3, 4]"},
                         {"cliques", "cpu", {"kron:10"}, "k = [5, 6, 8]"},
                         {"maximal_cliques", "cpu", {"kron:11", "uniform:13"}}});
}

TEST_CASE("portable set operations are right") { check_level(Simd::portable, "portable"); }
TEST_CASE("AVX2 set operations are right") { check_level(Simd::avx2, "avx2"); }
TEST_CASE("AVX-512 set operations are right") { check_level(Simd::avx512, "avx512"); }

TEST_CASE("an unknown SIMD level is an error that lists the known ones") {
  Session session;
  session.environment.emplace_back("KSWEEP_SIMD=sse");
  const std::vector<std::string> graphs = {"kron:5"};
  const Finished finished = session.run(experiment_of({{"triangles", "cpu", graphs},
                                                       {"cliques", "cpu", graphs},
                                                       {"maximal_cliques", "cpu", graphs}}));
  CHECK(finished.status == 1);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'error' AND "
                       "message LIKE '%portable, avx2 or avx512, not ''sse''%'") == 3);
}

}  // namespace
}  // namespace ksweep::test
