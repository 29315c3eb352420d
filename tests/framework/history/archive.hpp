// A database of made-up times, written as a campaign would write it and read by the real program.
#pragma once

#include "core/records.hpp"
#include "support/session.hpp"

namespace ksweep::test {

using Trials = std::vector<TrialRecord>;

// A verified GPU trial of the kernel `k`, with 15 nearly equal samples in 3 rounds.
TrialRecord timed(double ms, const std::string& variant = "v", std::int64_t n = 1);
TrialRecord failed(Status status, const std::string& variant = "v");

// The same on the CPU.
TrialRecord on_cpu(TrialRecord trial, unsigned threads = 1);
TrialRecord disturbed(TrialRecord trial);

// The trial after `change` has had its way with it.
template <class Change>
TrialRecord with(TrialRecord trial, Change change) {
  change(trial);
  return trial;
}

class Archive : public Session {
 public:
  // For the campaigns that are added next.
  InvocationRecord invocation{.machine = {.host = "here", .driver = "580"}, .seed = 1};
  std::size_t shards = 1;

  // Adds to the campaign `id`, which may exist. Trials without an id or a slot get their own.
  void add(const std::string& id, Trials trials, const Values& tags = {});

  // The rows that `ksweep ARGUMENTS --format json` prints, with 2.0 as "2". Throws if it fails.
  std::vector<Record> rows(Arguments arguments) const;
  // One column of them.
  Arguments cells(const std::string& column, const Arguments& arguments) const;

 private:
  int clock_ = 0;
};

// The campaigns a1 and b1, to be compared.
struct Pair : Archive {
  Pair(const Trials& before, const Trials& after);

  std::vector<Record> compared(Arguments options = {}) const;
  // Of the only comparison. Throws if there are several.
  std::string only(const std::string& column, const Arguments& options = {}) const;
  // Under --fail-on-regression.
  Finished gate(Arguments options = {}) const;
};

}  // namespace ksweep::test
