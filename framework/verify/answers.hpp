// The right answers of a problem's outputs, and whether a run gave them.
#pragma once

#include <optional>
#include <string>

#include "verify/mismatch.hpp"

namespace ksweep {

using Outputs = std::vector<GuardedArray*>;

// Makes an output's answer ready for comparing. Returns what is wrong with it; empty if nothing.
std::string settle_answer(GuardedArray& output);
// The same, for an answer that is taken from what the output holds now.
std::string adopt_answer(Arrays& arrays, GuardedArray& output, const Memories& memories);

// Whether the output can be compared where it lies.
bool is_compared_in_place(const GuardedArray& output, const Memories& memories);
// Whether one of those that can be compared there is wrong. Saying how takes far longer.
bool differs_in_place(const Outputs& outputs, const Memories& memories);
// The first mismatch, and otherwise the worst error of them all.
Mismatch compare_answers(const Outputs& outputs, const Memories& memories);

// A checksum of all that the outputs hold.
Bits fingerprint(const Outputs& outputs, const Memories& memories);

// Why comparing these outputs with their answers would prove nothing; empty if it would.
std::string why_answers_prove_nothing(const Outputs& outputs);
// Whether the answers of `first` would pass as those of `second`.
bool have_same_answers(const Outputs& first, const Outputs& second);

}  // namespace ksweep
