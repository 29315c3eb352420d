// What a job asks Slurm for.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/value.hpp"

namespace ksweep {

struct Resources {
  std::map<std::string, std::string> options;  // by sbatch's long names
  TextList extra;                              // further #SBATCH lines, as the user wrote them

  // From either of the two; empty if it is not given.
  std::string value_of(const std::string& option) const;
  bool has_line(const std::string& option) const;  // among the extra ones
  unsigned gpus_per_node() const;
  unsigned nodes() const;
  unsigned tasks() const;
  unsigned cpus_per_task() const;
  unsigned cpus_per_node() const { return cpus_per_task() * ((tasks() + nodes() - 1) / nodes()); }
  // Whether the node decides how many there are, as under --exclusive.
  bool leaves_cpus_open() const;
  // Whether its CPUs, memory or tasks are so many for each GPU.
  bool counts_by_gpus() const;
  // 0 if there is no limit, or only the partition's.
  double seconds() const;
};

// sbatch reads a script only up to its first command.
bool ends_directives(std::string_view line);
// sbatch obeys every option of a line: {"-t 5", "--qos='a -b'"} for "-t 5 --qos='a -b'".
TextList split_options(const std::string& line);
// The long name of the option that an #SBATCH line sets: "time" for "-t 5".
std::string option_of_line(const std::string& line);
// The same batch script, asking for all but its GPUs.
std::string without_gpus(const std::string& script);

// Slurm's M, M:S, H:M:S, D-H, D-H:M and D-H:M:S, in seconds; 0 for UNLIMITED.
std::optional<double> parse_slurm_time(const std::string& text);
std::string to_slurm_time(double seconds);

// The same place and account, for a short job on one CPU.
Resources small_job_beside(const Resources& large);

}  // namespace ksweep
