// A site profile: how jobs are run on one cluster.
#pragma once

#include <map>
#include <string>

#include "cluster/resources.hpp"

namespace ksweep {

struct Site {
  Resources shard_job;
  Resources merge_job;
  std::size_t shards = 1;
  std::size_t max_running = 0;  // 0: no limit
  bool always_gpu = false;      // even a shard with only CPU trials asks for the GPUs
  double save_seconds = 60;     // before the time limit
  std::string output;           // these two are Slurm's patterns, absolute; empty for the default
  std::string error;

  std::string module_init;
  bool module_purge = false;
  TextList modules;
  TextList setup;  // shell commands
  std::map<std::string, std::string> environment;

  std::string program;  // the ksweep that jobs run; empty for the one that submits them
  std::string container;
  TextList container_options;
  TextList binds;

  // On the node where a shard's ksweep runs.
  unsigned gpus() const;
  bool container_is_file() const { return container.starts_with('/'); }
};

// Throws UsageError, naming the file and the line.
Site read_site(const std::string& path);

}  // namespace ksweep
