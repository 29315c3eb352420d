// A user who submits campaigns of the kernel `gate`.
#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

// A problem a step. Of N shards, shard I takes the steps I, I + N and so on.
inline std::string steps(int count, const std::string& more_params = "") {
  return fmt::format(R"([measure]
cache = "hot"
warmup = 1
samples = 3
[[sweep]]
kernel = "gate"
devices = "cpu"
params = {{ step = {{ from = 0, to = {}, step = 1 }}{} }}
)",
                     count - 1, more_params);
}

constexpr const char* pi_on_ranks = R"([measure]
samples = 3
[[sweep]]
kernel = "pi"
variants = "simd"
devices = "cpu"
ranks = [1, 2]
params = { n = 1e5 }
)";

inline bool is_installed(const std::string& program) {
  return Process({"sh", "-c", "command -v " + program}).wait().status == 0;
}

inline std::size_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

struct LoginNode : Session {
  LoginNode() {
    environment = {"KSWEEP_PLUGIN_PATH=" + (build_directory() / "tests/plugins/gate").string(),
                   "GATES=" + root().string(),
                   // Its jobs share their cores, and must be at their gates together.
                   "KSWEEP_LOCK_DIR=off"};
  }

  Finished submit(const std::string& experiment, const std::string& site,
                  Arguments options = {}) const {
    write("experiment.toml", experiment);
    write("site.toml", site);
    options.insert(options.begin(), {"submit", "experiment.toml", "--site", "site.toml"});
    return ksweep(options);
  }

  Finished shell(const Arguments& words) const {
    Arguments command = environment;
    command.insert(command.end(), words.begin(), words.end());
    return Process(command, root()).wait();
  }

  // Of the only submission.
  fs::path folder(const std::string& parent = ".") const {
    return fs::directory_iterator(root() / parent / "jobs")->path();
  }

  void hold(int step) const { write(fmt::format("hold-{}", step), ""); }
  void release(int step) const { fs::remove(path(fmt::format("hold-{}", step))); }
  std::size_t times_reached(int step) const {
    return lines_in(read_file(path(fmt::format("reached-{}", step))));
  }
  void await(int step, std::size_t times = 1) const {
    REQUIRE(eventually([&] { return times_reached(step) >= times; }));
  }

  std::string states() const { return ksweep({"jobs", "--format", "csv"}).out; }

  Texts recorded(const std::string& variable) const {
    return column(fmt::format(
        "SELECT DISTINCT json_extract(environment, '$.{}') FROM provenance ORDER BY 1", variable));
  }

  // Superseded rows count against it too.
  void check_each_step_once(int count) const {
    CHECK(value("SELECT count(*) || ' rows, ' || count(DISTINCT params) || ' steps, ' || "
                "sum(status = 'ok') || ' ok, ' || count(DISTINCT campaign_id) FROM results") ==
          fmt::format("{0} rows, {0} steps, {0} ok, 1", count));
  }
};

// Slurm's commands only note their calls here, and the test runs the jobs' scripts itself.
struct MockCluster : LoginNode {
  MockCluster() {
    mock("sbatch", "echo 'sbatch: a notice from the site' >&2; echo '41;cluster'");
    for (const char* name : {"squeue", "scontrol", "scancel"}) mock(name, "");
    environment.push_back("PATH=" + path("mocks") + ":/usr/bin:/bin");
  }

  void mock(const std::string& name, const std::string& answer) const {
    const std::string script = fmt::format("#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n{}\n", answer);
    fs::permissions(write("mocks/" + name, script), fs::perms::owner_all);
  }
  std::string calls(const std::string& name) const {
    return read_file(path("mocks/" + name + ".calls"));
  }

  // `before` holds more settings, or a program that starts the script.
  std::unique_ptr<Process> start_shard(int shard, const Arguments& before = {},
                                       const std::string& parent = ".") const {
    Arguments command = environment;
    command.insert(command.end(), {"SLURM_JOB_ID=42", "SLURM_ARRAY_JOB_ID=41", "SLURMD_NODENAME=n7",
                                   fmt::format("SLURM_ARRAY_TASK_ID={}", shard)});
    command.insert(command.end(), before.begin(), before.end());
    command.insert(command.end(), {"bash", folder(parent) / "shard.sh"});
    return std::make_unique<Process>(command, "/");
  }
  Finished run_shard(int shard, const Arguments& before = {}) const {
    return start_shard(shard, before)->wait();
  }
  Finished run_merge() const { return shell({"bash", folder() / "merge.sh"}); }
};

}  // namespace ksweep::test
