// What `submit` and `jobs` both say.
#pragma once

#include "cluster/submission.hpp"

namespace ksweep {

// "the job array 41".
std::string arrays_named(const TextList& ids);

// Submits the merge job. If Slurm refuses it, says how to go on and returns false.
bool follow_with_merge(const Submission& submission, const TextList& arrays);

// `ksweep jobs ID`, with --db where that is needed.
std::string jobs_hint(const Submission& submission);

}  // namespace ksweep
