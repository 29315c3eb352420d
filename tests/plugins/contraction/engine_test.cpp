// The engine, the schedule for cuBLAS and the reference of `contraction`, against a sum over every
// value of every index.
#include "contraction/engine.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <random>

#include "contraction/reference.hpp"
#include "contraction/schedule.hpp"
#include "support/catch.hpp"

namespace contraction {
namespace {

using Values = std::vector<double>;

Values brute_force(const Network& network, const Values& values, unsigned parts) {
  std::vector<std::uint64_t> digits(network.extents.size(), 0);
  Indices used;
  for (const Indices& tensor : network.tensors) {
    for (const Index index : tensor) {
      if (std::ranges::count(used, index) == 0) used.push_back(index);
    }
  }
  const auto place = [&](const Indices& indices) {
    std::size_t at = 0;
    for (const Index index : indices) at = at * network.extents[index] + digits[index];
    return at * parts;
  };
  Values result(parts * static_cast<std::size_t>(network.size(network.output)), 0);
  for (bool has_more = true; has_more;) {
    std::complex<double> product = 1;
    const double* start = values.data();
    for (const Indices& tensor : network.tensors) {
      product *= std::complex(start[place(tensor)], parts == 2 ? start[place(tensor) + 1] : 0);
      start += parts * static_cast<std::size_t>(network.size(tensor));
    }
    result[place(network.output)] += product.real();
    if (parts == 2) result[place(network.output) + 1] += product.imag();
    has_more = std::ranges::any_of(used, [&](Index index) {
      digits[index] = (digits[index] + 1) % network.extents[index];
      return digits[index] != 0;
    });
  }
  return result;
}

bool are_close(const Values& a, const Values& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-10; });
}

Values run_engine(const Network& network, const SlicedOrder& sliced, const Values& values,
                  unsigned parts, unsigned threads, unsigned vector_bytes) {
  Values result(parts * static_cast<std::size_t>(network.size(network.output)), NAN);
  Engine<double>(make_plan(network, sliced, parts), threads, vector_bytes)
      .run(values.data(), result);
  return result;
}

// Does with plain loops what the GPU does with a schedule, for real elements.
class ScheduleRunner {
 public:
  ScheduleRunner(const Network& network, const SlicedOrder& sliced, const Values& values,
                 std::uint64_t room)
      : plan_(make_plan(network, sliced, 1)),
        schedule_(make_schedule(plan_, room)),
        spaces_{{Space::values, values},
                {Space::workspace, Values(schedule_.workspace, NAN)},
                {Space::output, Values(static_cast<std::size_t>(network.size(network.output)), 0)},
                {Space::one, {1}}} {
    for (; slice_ < plan_.slices; ++slice_) {
      for (const auto& operation : schedule_.operations) {
        std::visit([this](const auto& one) { perform(one); }, operation);
      }
    }
  }

  const Values& result() const { return spaces_.at(Space::output); }

 private:
  using Space = Operand::Space;

  double& at(const Operand& operand, std::uint64_t offset) {
    return spaces_[operand.space].at(plan_.offset_in_slice(operand, slice_) + offset);
  }

  double& at(const Matrix& matrix, std::uint64_t batch, std::uint64_t kept, std::uint64_t depth) {
    const auto [inner, outer] =
        matrix.runs_along_depth ? std::pair(depth, kept) : std::pair(kept, depth);
    if (inner >= matrix.leading) FAIL("cuBLAS would refuse this leading dimension");
    return at(matrix.operand, batch * matrix.batch_stride + outer * matrix.leading + inner);
  }

  void perform(const Move& move) {
    for (std::uint64_t n = 0; n < move.inner.size * move.outer.size * move.batch.size; ++n) {
      Places places{};
      for (std::uint64_t rest = n; const Stretch& stretch : {move.inner, move.outer, move.batch}) {
        const Places own = stretch.locate(schedule_.axes.data(), rest % stretch.size);
        places = {places.from + own.from, places.to + own.to};
        rest /= stretch.size;
      }
      double& target = at(move.to, places.to);
      target = at(move.from, places.from) + (move.adds ? target : 0);
    }
  }

  void perform(const Product& product) {
    for (std::uint64_t n = 0; n < product.batch * product.rows * product.columns; ++n) {
      const std::uint64_t column = n % product.columns;
      const std::uint64_t row = n / product.columns % product.rows;
      const std::uint64_t batch = n / product.columns / product.rows;
      double& sum = at(product.result, batch, column, row);
      if (!product.adds) sum = 0;
      for (std::uint64_t k = 0; k < product.depth; ++k) {
        sum += at(product.left, batch, row, k) * at(product.right, batch, column, k);
      }
    }
  }

  Plan plan_;
  Schedule schedule_;
  std::map<Space, Values> spaces_;
  std::uint64_t slice_ = 0;
};

// With diagonals, scalars, indices in one tensor or in many, and parts that share no index.
std::pair<std::string, std::string> random_einsum(std::mt19937& random) {
  std::string inputs;
  for (unsigned tensors = 1 + random() % 6; tensors-- > 0; inputs += tensors != 0 ? "," : "") {
    for (unsigned rank = inputs.empty() ? 2 : random() % 5; rank-- > 0;)
      inputs += "abcdef"[random() % 6];
  }
  std::string output;
  std::string extents;
  for (const char letter : std::string("abcdef")) {
    if (inputs.find(letter) == inputs.npos) continue;
    extents += std::string{letter, '=', "1223346"[random() % 7], ' '};
    if (random() % 3 == 0) output += letter;
  }
  std::ranges::shuffle(output, random);
  return {inputs + "->" + output, extents};
}

TEST_CASE("contraction equals brute force on random networks, however it is sliced") {
  std::mt19937 random(1);
  int sliced_for_room = 0;
  for (unsigned round = 0; round < 150; ++round) {
    const auto [text, extents] = random_einsum(random);
    INFO(text << " with " << extents);
    const Network network = read_network(text, 1, extents);
    const unsigned parts = 1 + round % 2;
    const Values values = random_values<double>(network, parts, round);
    const Values right = brute_force(network, values, parts);
    const Order order = sample_orders(network, 3)[round % 3];
    CHECK(are_close(reference_result<double>(network, order, values, parts).elements, right));

    const double room = choose_slicing(network, {order}, {INFINITY, 1})->workspace;
    for (const SlicingGoal goal : {SlicingGoal{room, 1}, {room, 5}, {room / 3, 1}}) {
      const std::optional<SlicedOrder> sliced = choose_slicing(network, {order}, goal);
      if (!sliced) continue;
      sliced_for_room += goal.workspace < room;
      CHECK(sliced->workspace <= goal.workspace);
      CHECK(are_close(run_engine(network, *sliced, values, parts, 1, 16), right));
      if (parts == 2) continue;
      for (const std::uint64_t for_moves : {1, 11, 1 << 20}) {
        CHECK(are_close(ScheduleRunner(network, *sliced, values, for_moves).result(), right));
      }
    }
  }
  CHECK(sliced_for_room > 50);
}

TEST_CASE("contraction is right across tiles, blocks and threads, with each vector width") {
  for (const auto& [text, extents] : {std::pair("ab,bc->ca", "a=243 b=3 c=530"),
                                      {"ba,cb->ac", "a=7 b=1100 c=37"},
                                      {"ab,ab->a", "a=300 b=300"},
                                      {"ab,cb->ac", "a=2 b=40000 c=3"},
                                      {"abd,dbc->abc", "a=5 b=300 c=9 d=6"}}) {
    INFO(text << " with " << extents);
    const Network network = read_network(text, 1, extents);
    const SlicedOrder whole = *choose_slicing(network, sample_orders(network, 1), {INFINITY, 1});
    for (const unsigned parts : {1, 2}) {
      const Values values = random_values<double>(network, parts, 1);
      const Values right = reference_result<double>(network, whole.order, values, parts).elements;
      for (unsigned bytes = 16; bytes <= widest_vector_bytes(); bytes *= 2) {
        CHECK(are_close(run_engine(network, whole, values, parts, bytes == 32 ? 1 : 3, bytes),
                        right));
      }
    }
  }
}

TEST_CASE("operands are moved for cuBLAS only if they are no matrices, and within their room") {
  const auto schedule_of = [](const char* text, std::uint64_t room) {
    const Network network = read_network(text, 64);
    const SlicedOrder whole = *choose_slicing(network, sample_orders(network, 1), {INFINITY, 1});
    return make_schedule(make_plan(network, whole, 1), room);
  };
  for (const char* text : {"ab,bc->ac", "ba,cb->ac", "xab,bxc->xac", "abc,bcd->ad"}) {
    INFO(text);
    CHECK(schedule_of(text, 1).operations.size() == 2);  // the product and the delivery
  }
  constexpr std::uint64_t result = 64 * 64;
  CHECK(schedule_of("bac,bcd->ad", 1 << 20).workspace == result + 64 * 64 * 64);
  CHECK(schedule_of("bac,bcd->ad", 5000).workspace <= result + 5000);
}

TEST_CASE("the order of contraction is the best for a chain of matrices") {
  const Network chain =
      read_network("ab,bc,cd,de,ef,fg->ag", 1, "a=300 b=350 c=150 d=50 e=100 f=200 g=250");
  // (ab (bc cd)) ((de ef) fg)
  CHECK(choose_slicing(chain, sample_orders(chain, 8), {INFINITY, 1})->multiplications ==
        15'125'000);
}

TEST_CASE("a generated circuit keeps the length of its state") {
  Network network = read_network("circuit:2x3x5", 7);
  for (int qubit = 0; qubit < 6; ++qubit) {
    network.output.push_back(network.tensors.back()[0]);
    network.tensors.pop_back();
  }
  for (const unsigned parts : {1, 2}) {
    const Values values = random_values<double>(network, parts, 3);
    const Values state =
        reference_result<double>(network, cheapest_order(network, 1), values, parts).elements;
    double squares = 0;
    for (const double element : state) squares += element * element;
    CHECK(std::abs(squares - 1) < 1e-12);
    CHECK(std::ranges::count(state, 0) == 0);
  }
}

}  // namespace
}  // namespace contraction
