// Planning for machines that the tests do not have.
#include <random>
#include <set>

#include "plan/experiment_file.hpp"
#include "plan/identity.hpp"
#include "plan/overrides.hpp"
#include "plan/planner.hpp"
#include "runner/record.hpp"
#include "runner/schedule.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace ksweep {
namespace {

struct Planned {
  Catalog catalog{{.path = "k.so",
                   .kernels = {{.name = "k",
                                .params = {{.name = "n", .fallback = std::int64_t{1}}},
                                .variants = {{.name = "g",
                                              .gpu = true,
                                              .takes_block = true,
                                              .takes_grid = true,
                                              .block = {256, 1, 1}},
                                             {.name = "c", .takes_threads = true}}}}}};
  Machine machine{.cpu = {.label = "cpu", .processors = 4}};
  Experiment experiment;

  Planned(const std::string& lines, int gpus) {
    for (int i = 0; i < gpus; ++i)
      machine.gpus.push_back({"cuda:" + std::to_string(i), i, "model"});
    const test::Scratch scratch;
    experiment = read_experiment(scratch.write("e.toml", "[[sweep]]\nkernel = 'k'\n" + lines));
  }

  TextList trials(Shard shard = {}) const {
    TextList described;
    const Plan plan = make_plan(experiment, catalog, machine, shard);
    for (const Point& point : plan.points) described.push_back(describe(plan.trial(point)));
    return described;
  }
};

TEST_CASE("block applies to each GPU and threads to the CPU") {
  CHECK(Planned("block = { x = [8, 32], y = [2, 4] }\nthreads = [1, 4, 'all']\n"
                "where = 'block_x * block_y * block_z <= 32'",
                2)
            .trials() == TextList{"k n=1 g cuda:0 block 8x2", "k n=1 g cuda:1 block 8x2",
                                  "k n=1 g cuda:0 block 8x4", "k n=1 g cuda:1 block 8x4",
                                  "k n=1 c cpu 1 thread", "k n=1 c cpu 4 threads"});
  CHECK(
      Planned("devices = 'cuda:1'\nblock = [1, 2]\ngrid = ['auto', '3x3']\nzip = ['block', 'grid']",
              2)
          .trials() == TextList{"k n=1 g cuda:1 block 1", "k n=1 g cuda:1 block 2 grid 3x3"});
  CHECK_THROWS_WITH(Planned("devices = 'cuda:2'", 2).trials(),
                    test::contains("the GPUs here are cuda:0, cuda:1"));
  CHECK_THROWS_WITH(Planned("devices = 'cpu'\nvariants = 'g'", 1).trials(),
                    test::contains("has no trials"));
}

TEST_CASE("naming a device keeps the sweeps that have that device") {
  Planned planned("devices = 'gpu'\n[[sweep]]\nkernel = 'k'\ndevices = 'cpu'\nparams = { n = 2 }",
                  2);
  apply_overrides({.devices = {"cuda:1"}}, planned.catalog, planned.experiment);
  CHECK(planned.trials() == TextList{"k n=1 g cuda:1 block 256"});
  CHECK(fingerprint({}, {.devices = {"cuda:0"}}) == fingerprint({}, {.devices = {"cuda:1"}}));
  CHECK(fingerprint({}, {.devices = {"cuda:0"}}) != fingerprint({}, {.devices = {"cpu"}}));
}

TEST_CASE("shards cover a matrix exactly once, and agree across unlike machines") {
  std::mt19937 random(7);
  for (int repeat = 0; repeat < 40; ++repeat) {
    const auto range = [&](unsigned most) {
      return "{ from = 1, to = " + std::to_string(1 + random() % most) + " }";
    };
    const std::string lines =
        "block = " + range(9) + "\nthreads = [1, 'all', 4]\nparams = { n = " + range(6) +
        " }\n[[sweep]]\nkernel = 'k'\nblock = " + range(40) + "\nwhere = 'block_x % 3'";
    const Planned with_gpus(lines, 2);
    const Planned without(lines, 0);
    const std::size_t count = 2 + random() % 9;
    std::multiset<std::string> covered;
    for (std::size_t index = 0; index < count; ++index) {
      TextList trials = with_gpus.trials({index, count});
      covered.insert(trials.begin(), trials.end());
      std::erase_if(
          trials, [](const std::string& trial) { return trial.find("cuda") != std::string::npos; });
      CHECK(without.trials({index, count}) == trials);
    }
    const TextList whole = with_gpus.trials();
    CHECK(covered == std::multiset(whole.begin(), whole.end()));
  }
}

TEST_CASE("each GPU gets a lane, and the CPU's trials of a problem follow a GPU's") {
  const Planned planned("params = { n = [1, 2] }", 2);
  const Plan plan = make_plan(planned.experiment, planned.catalog, planned.machine);
  Schedule schedule = make_schedule(plan, planned.experiment);
  std::vector<TextList> lanes;
  for (Lane& lane : schedule.lanes) {
    TextList& labels = lanes.emplace_back();
    for (Job& job : lane) labels.push_back(job.searches.at(0).ask().at(0)->device->label);
  }
  CHECK(lanes == std::vector<TextList>{{"cuda:0", "cuda:0"}, {"cuda:1", "cpu", "cuda:1", "cpu"}});
}

Planned splitting(const std::string& lines, int gpus) {
  Planned planned(lines, gpus);
  for (VariantInfo& variant : planned.catalog[0].kernels[0].variants) {
    variant.splits_over_gpus = variant.splits_over_ranks = true;
  }
  return planned;
}

TEST_CASE("several GPUs make one trial, and ranks share the GPUs and the cores") {
  CHECK(splitting("devices = ['cuda:1 + cuda:0', 'cuda:1+cuda:0', 'cuda:0+cuda:0']", 2).trials() ==
        TextList{"k n=1 g cuda:1+cuda:0 block 256", "k n=1 g cuda:0+cuda:0 block 256"});
  CHECK(splitting("ranks = [2, 8]", 3).trials() ==
        TextList{"k n=1 g cuda:0+cuda:1 block 256 2 ranks",
                 "k n=1 g cuda:0+cuda:1+cuda:2 block 256 8 ranks", "k n=1 c cpu 2 threads 2 ranks",
                 "k n=1 c cpu 1 thread 8 ranks"});
  Planned on_two_nodes = splitting("ranks = [2, 4]\nwhere = 'ranks < 4'", 2);
  on_two_nodes.machine.nodes = 2;
  CHECK(on_two_nodes.trials() ==
        TextList{"k n=1 g cuda:0 block 256 2 ranks", "k n=1 c cpu 4 threads 2 ranks"});
  CHECK_THROWS_WITH(splitting("devices = 'cuda:0+cuda:2'", 2).trials(),
                    test::contains("no device 'cuda:2'"));
  CHECK_THROWS_WITH(Planned("devices = 'cuda:0+cuda:1'", 2).trials(),
                    test::contains("only variants that split"));
}

TEST_CASE("two GPUs and one GPU named twice have different histories") {
  const Planned planned = splitting("devices = ['cuda:0+cuda:1', 'cuda:1+cuda:1']", 2);
  const Plan plan = make_plan(planned.experiment, planned.catalog, planned.machine);
  CHECK(plan.trial(plan.points.at(0)).device->model == "2 x model");
  CHECK(plan.trial(plan.points.at(1)).device->model == "model in 2 parts");
}

TEST_CASE("a trial's record tells ranks on two nodes from ranks on one GPU") {
  const Planned planned = splitting("devices = 'gpu'\nranks = 2", 1);
  const Plan plan = make_plan(planned.experiment, planned.catalog, planned.machine);
  const auto stored_with = [&](const Place& second) {
    const TrialRecord record =
        make_record({.trial = &plan.trial(plan.points.at(0)),
                     .findings = {.places = {{"a", "cuda:0", "GPU-1"}, second}},
                     .samples = {{1}}},
                    {});
    return record.device.model + ": " + record.outcome.message;
  };
  CHECK(stored_with({"a", "cuda:0", "GPU-1"}) == "model: 2 ranks shared 1 GPU");
  CHECK(stored_with({"b", "cuda:0", "GPU-2"}) == "model on 2 nodes: ");
}

TEST_CASE("a whole number may stand for text") {
  Planned planned("devices = 'cpu'\nparams = { n = [4, '4', { from = 7, to = 8, step = 1 }] }", 0);
  planned.catalog[0].kernels[0].params[0].type = ParamType::text;
  const Plan plan = make_plan(planned.experiment, planned.catalog, planned.machine);
  REQUIRE(plan.points.size() == 3);
  CHECK(plan.trial(plan.points.at(0)).configuration->params_json == R"({"n":"4"})");
}

// Stored campaigns can be resumed and compared only while these stay as they are.
TEST_CASE("a trial's stored hashes are stable, and its key follows the device's model") {
  Planned planned("devices = 'gpu'", 1);
  const Plan plan = make_plan(planned.experiment, planned.catalog, planned.machine);
  const TrialRecord record = make_record({&plan.trial(plan.points.at(0))}, {});
  CHECK(record.problem_id + " " + record.question_id + " " + record.slot + " " +
            record.resume_key ==
        "bf9757accf844cab c181153a6f249930 9f98e3250bd1bba9 d31b093146552b53");
  planned.machine.gpus[0].uuid = "another card";
  CHECK(resume_key(plan.trial(plan.points.at(0)), {}) == record.resume_key);
  planned.machine.gpus[0].model = "another model";
  CHECK(resume_key(plan.trial(plan.points.at(0)), {}) != record.resume_key);
}

}  // namespace
}  // namespace ksweep
