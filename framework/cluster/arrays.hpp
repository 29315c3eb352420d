// The job arrays that shards are submitted as: one for those that ask for GPUs, one for the rest.
#pragma once

#include "cluster/slurm.hpp"
#include "core/notify.hpp"

namespace ksweep {

// None is empty, and that of the shards which ask for no GPU comes last.
std::vector<JobArray> arrays_of(const Submission& submission,
                                const std::vector<std::size_t>& shards);

// Returns the arrays' ids. If Slurm refuses one, none is left in the queue.
TextList submit_shards(const Submission& submission, const std::vector<std::size_t>& shards,
                       const Notify& notify);

}  // namespace ksweep
