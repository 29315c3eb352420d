// A job whose code has been compiled, and found to fit its arguments. None of this needs a GPU.
#pragma once

#include "job.hpp"
#include "ptx.hpp"

namespace ksweep::source {

struct CheckedJob {
  Job job;
  // Only a kernel has these.
  Entry entry;
  std::vector<Variable> variables;
  Launch launch;

  // With the values of its template's arguments.
  std::string name() const;
};

struct CheckedJobs {
  CheckedJob function;
  std::string warning;
  std::string why_unverified;  // empty if every output has an answer from elsewhere
};

// These throw Failure.

// `other` is the symbol of a kernel that is not meant.
CheckedJob check_job(const Program& program, Compiler& compiler, const Job& job,
                     const Context& trial, const std::string& other = "");
CheckedJobs check_jobs(const Program& program, Compiler& compiler, const Context& trial,
                       const std::string& architecture);

}  // namespace ksweep::source
