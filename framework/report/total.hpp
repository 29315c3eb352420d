// What a stored trial's times mean, and which of them may be set beside each other.
#pragma once

#include <utility>

#include "store/results.hpp"

namespace ksweep {

inline bool is_timed(const Result& trial) { return trial.samples > 0; }
inline bool is_on_gpu(const Result& trial) { return trial.device != "cpu"; }
// Whether its time tells how fast the code is.
inline bool is_evidence(const Result& trial) { return is_timed(trial) && !trial.is_disturbed; }
inline bool can_win(const Result& trial) {
  return trial.outcome.status == Status::ok && !trial.is_disturbed;
}

// Fewer samples give only their range, which holds the true median less than 95% of the time.
inline bool has_interval(const Result& trial) { return trial.samples >= 6; }

// `slower / faster`, and finite even if a program reported no time at all.
double ratio_of(double slower, double faster);

// Its cost, where none is the worst, and then its total. Less is better, as in the view `best`.
std::pair<double, double> rank_key(const Result& trial);

inline double prepare_ms(const Result& trial) {
  return trial.preparation ? trial.preparation->ms : 0;
}
// Whether its total holds a preparation.
inline bool is_charged(const Result& trial) { return prepare_ms(trial) > 0; }
// Whether their totals hold the same things.
bool have_like_totals(const Result& one, const Result& other);
// "preparation charged, reuse 10".
std::string meaning_of_total(const Result& trial);
// The trial as it would have been stored under another `reuse`, or with no charge for preparing.
Result at_reuse(Result trial, std::size_t reuse);
Result run_alone(Result trial);

inline double with_transfers(const Result& trial) { return trial.total.median + trial.transfer_ms; }
// Whether one ran on the CPU and one on a GPU, so that their ratio needs that with transfers too.
inline bool spans_cpu_and_gpu(const Result& one, const Result& other) {
  return is_on_gpu(one) != is_on_gpu(other);
}

// "short of 1% precision" if sampling ended before it reached that; else empty.
std::string precision_note(const Result& trial);

}  // namespace ksweep
