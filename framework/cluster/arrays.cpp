#include "cluster/arrays.hpp"

#include <fmt/core.h>

#include "cluster/resources.hpp"
#include "store/output_file.hpp"
#include "support/files.hpp"

namespace ksweep {
namespace {

// Many GPU partitions take no job without a GPU.
std::string submit_without_gpus(const Submission& submission, const JobArray& array,
                                const TextList& earlier, const Notify& notify) {
  // Made afresh, so that shard.sh is the only one to edit.
  OutputFile(submission.cpu_shard_script())
      .write(without_gpus(read_file(submission.shard_script()).value_or("")));
  try {
    return submit_array(submission, array, earlier);
  } catch (const NoJobId&) {
    throw;
  } catch (const UsageError& refusal) {
    std::string id = submit_array(submission, {.shards = array.shards}, earlier);
    notify(fmt::format("the shards with only CPU trials ask for the GPUs after all. {}",
                       refusal.what()));
    return id;
  }
}

}  // namespace

std::vector<JobArray> arrays_of(const Submission& submission,
                                const std::vector<std::size_t>& shards) {
  std::vector<JobArray> arrays{{}, {.is_without_gpus = true}};
  for (const std::size_t shard : shards) {
    arrays[submission.cpu_shards.count(shard)].shards.push_back(shard);
  }
  std::erase_if(arrays, [](const JobArray& array) { return array.shards.empty(); });
  return arrays;
}

TextList submit_shards(const Submission& submission, const std::vector<std::size_t>& shards,
                       const Notify& notify) {
  TextList ids;
  try {
    for (const JobArray& array : arrays_of(submission, shards)) {
      // Slurm's limit is for one array.
      const TextList earlier = submission.max_running != 0 ? ids : TextList{};
      ids.push_back(array.is_without_gpus ? submit_without_gpus(submission, array, earlier, notify)
                                          : submit_array(submission, array, earlier));
    }
  } catch (const NoJobId&) {
    throw;
  } catch (const UsageError&) {
    cancel_jobs(submission, ids);
    throw;
  }
  return ids;
}

}  // namespace ksweep
