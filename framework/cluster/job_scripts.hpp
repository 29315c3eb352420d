// The batch scripts of a submission. They are meant to be read, and edited if need be.
#pragma once

#include <vector>

#include "cluster/site.hpp"
#include "cluster/submission.hpp"

namespace ksweep {

// What the jobs take over from the command that submits them.
struct Launch {
  std::string directory;          // where it was typed
  std::string program;            // as the job sees it
  std::vector<TextList> options;  // of `ksweep run`, each with its value
  std::vector<TextList> binds;    // options of the container, likewise
  std::string setup_timeout;      // empty to keep the experiment's
};

std::string shard_script(const Submission& submission, const Site& site, const Launch& launch);
std::string merge_script(const Submission& submission, const Site& site, const Launch& launch);

// What a submission puts on the disk. Each text ends with a line break.
struct Layout {
  TextList folders;
  std::vector<std::pair<std::string, std::string>> files;
};

// A script that does what submitting does.
std::string submission_script(const Submission& submission, const Layout& layout);

std::vector<std::size_t> all_shards(const Submission& submission);

}  // namespace ksweep
