#include "verify/answers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "verify/tolerance.hpp"

namespace ksweep {
namespace {

bool is_all_zero(const GuardedArray& answer, const void* zeros) {
  // -0 is zero too.
  const Scan exact{
      Scan::Kind::mismatches, answer.scanned_type(), zeros, 0, answer.bytes(), 0, answer.host};
  return whole_host().scan({exact}).front().count == 0;
}

bool passes_untouched(const GuardedArray* output) {
  return output->count == 0 ||
         (output->initial != nullptr && matches_answer(*output, output->initial->host));
}

}  // namespace

std::string settle_answer(GuardedArray& output) {
  const GuardedArray& answer = guarded(output.answer);
  if (answer.type().is_real()) {
    const Scan scan{Scan::Kind::unwritten, answer.type(), answer.host, 0, answer.bytes(), 0xFF};
    if (const Found found = whole_host().scan({scan}).front(); found.sum > 0) {
      return fmt::format("{} of {} elements of {} are {}", found.sum, answer.count, output.label,
                         found.count == found.sum ? "unwritten" : "NaN");
    }
  }
  if ((output.flags & KSWEEP_ARRAY_ANY_ORDER) != 0) sort_elements(answer, answer.host);
  output.bound = bound_for(output);
  return "";
}

std::string adopt_answer(Arrays& arrays, GuardedArray& output, const Memories& memories) {
  GuardedArray& answer = arrays.add({.role = KSWEEP_ROLE_ANSWER,
                                     .element = output.element,
                                     .element_bytes = output.element_bytes,
                                     .count = output.count});
  memories.front()->download(answer.host, output.in(memories), output.bytes());
  output.answer = &answer;
  output.has_computed_answer = true;
  return settle_answer(output);
}

bool is_compared_in_place(const GuardedArray& output, const Memories& memories) {
  return !needs_host(output) && guarded(output.answer).in(memories) != nullptr;
}

namespace {

std::vector<Found> scan_in_place(const Outputs& outputs, const Memories& memories) {
  std::vector<Scan> scans;
  for (const GuardedArray* output : outputs) {
    if (!is_compared_in_place(*output, memories)) continue;
    scans.push_back(comparing(*output, output->in(memories), guarded(output->answer).in(memories)));
  }
  return memories.front()->scan(scans);
}

}  // namespace

bool differs_in_place(const Outputs& outputs, const Memories& memories) {
  return std::ranges::any_of(scan_in_place(outputs, memories),
                             [](const Found& found) { return found.count > 0; });
}

Mismatch compare_answers(const Outputs& outputs, const Memories& memories) {
  const std::vector<Found> found = scan_in_place(outputs, memories);
  Mismatch all;
  for (auto next = found.begin(); GuardedArray * output : outputs) {
    if (is_compared_in_place(*output, memories)) {
      const Found& own = *next++;
      all.max_error = std::max(all.max_error, own.max_error);
      if (own.count == 0) continue;
    }
    Arrays::claim_host_pages(*output);
    memories.front()->download(output->host, output->in(memories), output->bytes());
    Mismatch own = compare_on_host(*output, output->host);
    if (!own.message.empty()) return own;
    all.max_error = std::max(all.max_error, own.max_error);
  }
  return all;
}

Bits fingerprint(const Outputs& outputs, const Memories& memories) {
  std::vector<Scan> scans;
  for (const GuardedArray* output : outputs) {
    scans.push_back({.data = output->in(memories), .end = output->bytes()});
  }
  Bits all = 0;
  for (const Found& found : memories.front()->scan(scans)) all = scramble(all + found.sum, 0);
  return all;
}

std::string why_answers_prove_nothing(const Outputs& outputs) {
  std::size_t largest = 0;
  for (const GuardedArray* output : outputs) largest = std::max(largest, output->bytes());
  if (largest == 0) return "";
  if (std::ranges::all_of(outputs, passes_untouched)) {
    return "the outputs hold the right answer before the run; choose input that the kernel changes";
  }
  // Zeros pass for a number that is not zero only by a tolerance.
  const auto is_loose = [](const GuardedArray* output) {
    return output->bound.absolute > 0 || output->bound.relative >= 1;
  };
  if (std::ranges::none_of(outputs, is_loose)) return "";
  const Block zeros = whole_host().allocate(largest + sizeof(Chunk));
  if (!zeros) throw std::bad_alloc();
  bool is_zero = true;
  for (GuardedArray* output : outputs) {
    if (!matches_answer(*output, zeros.get())) return "";
    // Where zeros lie on the very edge of the tolerance, giving up that edge is enough.
    const ErrorBound whole = output->bound;
    constexpr double nearly_all = 1 - 1e-12;
    output->bound = {whole.relative * nearly_all, whole.absolute * nearly_all, whole.scale};
    if (!matches_answer(*output, zeros.get())) return "";
    output->bound = whole;
    is_zero = is_zero && is_all_zero(guarded(output->answer), zeros.get());
  }
  return is_zero ? "" : "zeros would pass, although the answer is not zero; tighten the tolerance";
}

bool have_same_answers(const Outputs& first, const Outputs& second) {
  return std::ranges::equal(first, second, [](const GuardedArray* one, const GuardedArray* other) {
    return one->type() == other->type() && one->count == other->count &&
           matches_answer(*other, one->answer->host);
  });
}

}  // namespace ksweep
