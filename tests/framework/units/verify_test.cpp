// The verifier's passes over arrays, against plain loops, for every type and for odd lengths.
#include <algorithm>
#include <random>

#include "support/catch.hpp"
#include "verify/answers.hpp"
#include "verify/elements.hpp"
#include "verify/integrity.hpp"

namespace ksweep {
namespace {

using test::contains;

constexpr Element types[] = {{KSWEEP_ELEMENT_INT, 1},   {KSWEEP_ELEMENT_UINT, 2},
                             {KSWEEP_ELEMENT_INT, 4},   {KSWEEP_ELEMENT_UINT, 8},
                             {KSWEEP_ELEMENT_FLOAT, 2}, {KSWEEP_ELEMENT_BFLOAT, 2},
                             {KSWEEP_ELEMENT_FLOAT, 4}, {KSWEEP_ELEMENT_FLOAT, 8}};

struct Case {
  std::mt19937_64 random;
  Element type;
  std::size_t count = 1 + random() % 300;
  Arrays arrays;

  Case(Element type, unsigned seed) : random(seed), type(type) {}

  GuardedArray& add(std::uint32_t role) {
    return arrays.add(
        {.role = role, .element = type.kind, .element_bytes = type.bytes, .count = count});
  }
  void put(const GuardedArray& array, std::size_t index, int value) const {
    store_element(type, array.host, index,
                  type.is_real() ? detail::encode_real(type, value) : static_cast<Bits>(value));
  }
};

TEST_CASE("every differing element is counted, in any order or not") {
  const Element type = GENERATE(from_range(std::begin(types), std::end(types)));
  for (unsigned seed = 0; seed < 20; ++seed) {
    Case sample(type, seed);
    GuardedArray& output = sample.add(KSWEEP_ROLE_OUTPUT);
    const GuardedArray& answer = sample.add(KSWEEP_ROLE_ANSWER);
    output.answer = &answer;
    sample.arrays.place({&whole_host()});
    std::vector<int> values(sample.count);
    std::size_t differing = 0;
    for (std::size_t i = 0; i < sample.count; ++i) {
      values[i] = static_cast<int>(sample.random() % 40) - 20;
      const bool differs = sample.random() % 50 == 0;
      differing += differs ? 1 : 0;
      sample.put(answer, i, values[i]);
      sample.put(output, i, values[i] + (differs ? 7 : 0));
    }
    REQUIRE(settle_answer(output).empty());
    const Mismatch found = compare_answers({&output}, {&whole_host()});
    CHECK(found.message.substr(0, found.message.find(' ')) ==
          (differing > 0 ? std::to_string(differing) : ""));
    if (type.is_real()) CHECK(found.max_error == (differing > 0 ? 7 : 0));

    output.flags = KSWEEP_ARRAY_ANY_ORDER;
    REQUIRE(settle_answer(output).empty());
    std::ranges::shuffle(values, sample.random);
    for (std::size_t i = 0; i < sample.count; ++i) sample.put(output, i, values[i]);
    CHECK(matches_answer(output, output.host));
    sample.put(output, 0, values[0] + 7);
    CHECK_FALSE(matches_answer(output, output.host));
  }
}

TEST_CASE("one changed bit in an input or beside it is found, and placed") {
  const Element type = GENERATE(from_range(std::begin(types), std::end(types)));
  for (unsigned seed = 0; seed < 10; ++seed) {
    Case sample(type, seed);
    const GuardedArray& input = sample.add(KSWEEP_ROLE_INPUT);
    sample.arrays.seal();
    const auto damage_at = [&](std::ptrdiff_t index) {
      std::byte& byte =
          input.host_block.get()[index * type.bytes +
                                 static_cast<std::ptrdiff_t>(sample.random() % type.bytes)];
      byte ^= std::byte{1};
      std::string damage = find_damage(sample.arrays, {&whole_host()});
      byte ^= std::byte{1};
      return damage;
    };
    const auto count = static_cast<std::ptrdiff_t>(sample.count);
    const auto far = std::ptrdiff_t{90} * seed * seed;
    CHECK(find_damage(sample.arrays, {&whole_host()}).empty());
    CHECK_THAT(damage_at(far % count), contains("changed the input"));
    CHECK_THAT(damage_at(count + far), contains("at input1[" + std::to_string(count + far) + "]"));
    CHECK_THAT(damage_at(-1 - far), contains("at input1[" + std::to_string(-1 - far) + "]"));
  }
}

}  // namespace
}  // namespace ksweep
