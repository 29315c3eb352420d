#include <fmt/core.h>

#include <filesystem>

#include "cli/execution.hpp"
#include "cli/hints.hpp"
#include "plan/experiment_file.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

void refuse_what_is_no_file(const std::string& word, const Arguments& arguments) {
  std::error_code ignored;
  if (std::filesystem::exists(word, ignored) && !std::filesystem::is_directory(word, ignored))
    return;
  const std::string hint = word == "-" ? "" : hint_for_misplaced(word, arguments.all("plugin-dir"));
  if (!hint.empty()) throw UsageError(fmt::format("'{}' is no experiment file; {}", word, hint));
}

int run(const Arguments& arguments) {
  for (const std::string& operand : arguments.operands) refuse_what_is_no_file(operand, arguments);
  if (arguments.operands.size() > 1) {
    throw UsageError(fmt::format("'{}' is one argument too many; usage: ksweep run [FILE]",
                                 arguments.operands.back()));
  }
  if (!arguments.operands.empty())
    return execute(read_experiment(arguments.operands[0]), arguments);
  if (!arguments.has("kernel")) {
    throw UsageError("name an experiment file or a kernel, as in `ksweep run --kernel pi`");
  }
  return execute(
      {.name = join(arguments.all("kernel"), ","), .directory = std::filesystem::current_path()},
      arguments);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operands = "[FILE]",
          .summary =
              "Run an experiment: verify, time, store and rank its trials.\nWith a FILE the "
              "options narrow or override it. Lists are written with commas.",
          .examples = R"(ksweep run experiments/pi.toml
ksweep run experiments/pi.toml --device cpu --set n=1e8 --dry-run
ksweep run examples/matmul.cu --set TILE=16,32
ksweep run examples/relu.py
ksweep run --kernel triangles --set graph=kron:18 --block 256,32x8,8x8x4 --tag note=baseline
ksweep run --kernel pagerank --set graph=friends.csv --save answers
ksweep run big.toml --shard 0/4 --db shard-0.db --resume
ksweep run big.toml --strategy adaptive --budget-time 10m --prune 3)",
          .options = with_execution_options({
              {"kernel", "K", "the kernel; `ksweep list` shows them", true},
              {"variant", "V", "a name, a pattern such as '*', or default", true},
              {"device", "D", "cpu, gpu, all, cuda:N, or both of cuda:0+cuda:1", true},
              {"block", "SHAPE", "as 256, 16x16 or 8x8x4", true},
              {"grid", "SHAPE", "the same, or auto", true},
              {"threads", "N", "CPU threads, or all", true},
              {"ranks", "N", "MPI ranks that share a trial", true},
              {"set", "NAME=VALUE", "a parameter of the kernel", true},
              {"set-literal", "NAME=VALUE", "the same for one value, commas and all", true},
              {"tune", "NAME",
               "let this parameter's values compete, if the kernel does not declare it", true},
              {"samples", "N", "take exactly this many samples"},
              {"precision", "P", "or stop when the median is known to this fraction (0.01)"},
              {"timeout", "TIME", "for one trial (10m)"},
              {"cache", "STATE", "cold (the default) or hot"},
              {"timer", "TIMER", "auto, gated, events, cupti or wall"},
              {"energy", nullptr, "also measure the energy of a GPU's run, in 3 s a trial"},
              {"warmup", "N", "runs before sampling, or auto"},
              {"reuse", "N", "the runs that one preparation serves, for the ranked time (1)"},
              {"seed", "N", "for inputs and for the order of samples (1)"},
              {"strategy", "S", "all, random or adaptive"},
              {"budget-trials", "N", "measure at most this many trials"},
              {"budget-time", "TIME", "start no trial after this long"},
              {"prune", "FACTOR", "stop a trial that is this many times as slow as the best"},
              {"resume", nullptr, "go on with this experiment's latest campaign, if unfinished"},
              {"retry-failed", nullptr, "the same, and repeat its failed trials"},
              {"shard", "I/N", "run only part I of N, counting from 0"},
              {"campaign", "NAME",
               "runs of an experiment with this name and the same tags form one campaign"},
              {"submission", "FOLDER", "run as a job of this `ksweep submit`; its scripts pass it"},
          }),
          .most_operands = SIZE_MAX,  // so that run() can say what a further one was meant to be
          .run = run};
}

}  // namespace ksweep
