// Any program as a trial. docs/external-programs.md is the manual.
#include <fstream>
#include <ksweep/plugin.hpp>

#include <cstring>
#include <system_error>
#include "graph_files.hpp"
#include "invocation.hpp"
#include "patterns.hpp"
#include "program_files.hpp"
#include "support/capture.hpp"

namespace ksweep::command {
namespace {

constexpr size_t most_searched_mb = 240;

// Without patterns, only the output's tail is of use.
Captured run_program(const FilledCommand& command, bool is_searched) {
  const size_t kept = (is_searched ? most_searched_mb / 3 : 1) * 1'000'000;
  try {
    return run_to_end(
        command.invocation,
        {.errors = Errors::captured, .kept_at_each_end = kept, .kills_orphans = true});
  } catch (const std::system_error& error) {
    const bool lacks_interpreter =
        error.code().value() == ENOEXEC || error.code().value() == ENOENT;
    fail(command.secrets.hide(error.what()),
         lacks_interpreter ? "; a script needs a #! line with its interpreter" : "");
  }
}

// A secret is renewed, and a job has its own scratch folder, with no effect on a result.
bool may_change_result(const std::string& variable) {
  return !names_secret(variable) && variable != "TMPDIR" && !variable.starts_with("SLURM");
}

void require_block_if_named(const Context& context, const std::set<std::string>& named) {
  for (const char* side : {"block_x", "block_y", "block_z"}) {
    if (!named.contains(side) || context.has(side) || context.raw().block.x != 0) continue;
    fail("{", side, "} needs a block; give the sweep `block` and variants = \"external_gpu\"");
  }
}

class Command {
 public:
  static void choose_scopes(const Context& sweep, Scopes& scopes) {
    std::set<std::string> used = placeholder_names(sweep);
    require_block_if_named(sweep, used);
    if (sweep.text("graph") != no_graph)
      used.insert({"columns", "directed", "weighted", "real_weights"});
    for (auto& [name, scope] : scopes) {
      // Any value may name a program or a file, which check_params must see.
      if (scope == Scope::speed) scope = Scope::code;
      if (!used.contains(name)) scope = Scope::unused;
    }
  }

  static void check_params(const Context& context) {
    static_cast<void>(Patterns(context));
    const FilledCommand command =
        fill_command(context, {std::bind_front(GraphFiles::check, std::cref(context))});
    std::string identity = hash_of_files(command.invocation);
    for (const auto& [variable, value] : command.variables) {
      if (may_change_result(variable)) identity += '\0' + value;
    }
    context.hash_input(identity.data(), identity.size());
  }

  explicit Command(Setup& setup) : patterns_(setup) {
    const Invocation invocation = fill_command(setup, {}).invocation;
    fill_command(setup, {[&](const std::string& extension) {
                   return graphs_.convert(setup, extension, uses_gap_reader(invocation));
                 }});
    std::ifstream program(invocation.program, std::ios::binary);
    for (std::string block(1 << 16, '\0'); program;) {
      program.read(block.data(), static_cast<std::streamsize>(block.size()));
      setup.hash_input(block.data(), program.gcount());
    }
    if (!setup.has_set_work()) setup.work(1, "runs");
  }

  void reset(const Context& /*context*/) { reading_ = {}; }

  void run(Run& run) {
    require_block_if_named(run, placeholder_names(run));
    const FilledCommand command =
        fill_command(run, {std::bind_front(&GraphFiles::path, &graphs_),
                           std::bind_front(&GraphFiles::number_of, &graphs_)});
    const Secrets& secrets = command.secrets;
    const Captured finished = run_program(command, !patterns_.empty());
    const std::string name = secrets.hide(command.invocation.arguments[0]);
    if (finished.signal != 0) {
      fail(name, " was ended by signal ", finished.signal, " (", strsignal(finished.signal), ")",
           tail_of(finished.output, secrets));
    }
    if (finished.status != 0) {
      fail(name, " exited with status ", finished.status, tail_of(finished.output, secrets));
    }
    if (finished.is_cut && !patterns_.empty()) {
      fail(name, " printed over ", most_searched_mb,
           " MB, which is the most that patterns search; have it, or a script around it, print "
           "less");
    }
    reading_ = patterns_.read(finished.output, secrets);
    run.report_time(reading_.ms.value_or(finished.ms));
  }

  // Never passes the answer itself: only the experiment's `expect` can.
  void check(Check& check) const {
    for (const auto& [name, answer] : reading_.answers) {
      std::visit([&check, &key = name](const auto& value) { check.output(key.c_str(), value); },
                 answer);
    }
    if (!reading_.ms) check.output("timed", "whole process");
    if (!reading_.objection.empty()) wrong(reading_.objection);
  }

 private:
  Patterns patterns_;
  GraphFiles graphs_;
  Reading reading_;
};

Kernel<Command> describe() {
  const std::vector<std::string> none;
  auto described =
      kernel<Command>("command", "any program, with the time and answer that it prints");
  described
      .param("command", none,
             {.help = "the program and its arguments; {NAME} is a parameter, {threads} the thread "
                      "count and {graph.sg} the graph as such a file",
              .required = true})
      .param("env", none, {.help = "NAME=VALUE settings; OMP_NUM_THREADS is set already"})
      .path("graph",
            {.help = "a graph file or generator to convert for the program",
             .choices = {"kron", "uniform", "grid", "none"}},
            no_graph)
      .param("time", "",
             {.help = "a pattern whose group is a time; empty to time the whole process"})
      .param("time_unit", "s", {.help = "of the printed times", .choices = {"s", "ms", "us", "ns"}})
      .param("time_pick", "median",
             {.help = "makes one sample of the times that a run prints",
              .choices = {"median", "min", "first", "last", "sum"}})
      .param("answers", none, {.help = "NAME=PATTERN: the pattern's group is the output NAME"})
      .param("wrong_if", "", {.help = "a pattern with which the program says that it is wrong"})
      .open_params()
      .cpu("external", {.help = "starts the program, with no shell", .reports_time = true},
           std::mem_fn(&Command::run))
      .cpu("external_gpu",
           {.help = "the same for a program that uses a GPU; runs only if named",
            .reports_time = true,
            .starts_gpu_program = true},
           std::mem_fn(&Command::run));
  return described;
}

}  // namespace
}  // namespace ksweep::command

KSWEEP_PLUGIN(ksweep::command::describe());
