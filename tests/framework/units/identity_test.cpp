// The hashes that version 0.1.0 stored. Its campaigns can be resumed and compared only while these
// stay as they are.
#include "plan/identity.hpp"

#include "plan/experiment_file.hpp"
#include "plan/planner.hpp"
#include "runner/record.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace ksweep {
namespace {

// ksweep run e.toml --device cpu --samples 2 --tag note=x
struct ReleasedRun {
  test::Scratch scratch;
  Experiment experiment = read_experiment(
      scratch.write("e.toml",
                    "[[sweep]]\nkernel = 'k'\nthreads = 2\nparams = { n = 5, a = 6, s = 7 }\n"
                    "expect = { v = 3 }\n"));
  Overrides overrides{.devices = {"cpu"}, .measure = {{"samples", std::string("2")}}};
};

TEST_CASE_METHOD(ReleasedRun, "a trial has the identities that version 0.1.0 gave it") {
  const KernelInfo kernel{.name = "k",
                          .params = {{.name = "n"},
                                     {.name = "a", .scope = ParamScope::answer},
                                     {.name = "s", .scope = ParamScope::speed}},
                          .outputs = {"v"},
                          .variants = {{.name = "c", .takes_threads = true}}};
  const Catalog catalog{{.path = "k.so", .hash = "c0bc8554ad5435b4", .kernels = {kernel}}};
  const Machine machine{.cpu = {.label = "cpu", .model = "AMD EPYC", .processors = 2}};
  apply_overrides(overrides, catalog, experiment);
  const Plan plan = make_plan(experiment, catalog, machine);
  const TrialRecord record =
      make_record({.trial = &plan.trial(plan.points.at(0)), .findings = {.timer = Timer::wall}},
                  experiment.measure);
  CHECK(record.problem_id == "3a6e633591e2dfbb");
  CHECK(record.question_id == "9231dffe9e3764bf");
  CHECK(record.slot == "696699b8ff4b5f29");
  CHECK(record.resume_key == "7039f29143a3ae57");
  CHECK(record.contest == "5074d44feee50bc6");
  CHECK(record.series == "b761db6f91d3cd05");
}

TEST_CASE("a GPU's trial has the identities that version 0.1.0 gave it") {
  const TrialRecord record{.kernel = "cliques",
                           .variant = "bitset",
                           .question_id = "f2afc03f44977dc8",
                           .question_json = R"({"graph":"gap/k18.sg","k":4})",
                           .params_json = R"({"graph":"gap/k18.sg","k":4,"pivot_from":7})",
                           .device = {"cuda:0", 0, "NVIDIA H200"},
                           .findings = {.timer = Timer::events},
                           .recipe = {{"block", std::string("8x32")}}};
  CHECK(contest_of(record) == "d9002307e3ba228a");
  CHECK(series_of(record) == "91fb2d4e16fe0a8c");
}

TEST_CASE_METHOD(ReleasedRun, "a campaign has the identities that version 0.1.0 gave it") {
  CampaignRecord campaign{.experiment = experiment.name,
                          .fingerprint = fingerprint(experiment, overrides),
                          .tags_json = R"({"note":"x"})"};
  CHECK(campaign.fingerprint == "3d966434a33fdd38");
  CHECK(named_campaign_id(campaign, "nightly") == "9fccf9a282dde337");
  campaign.shards = 2;
  const std::string commit = "792955eaec766b1629ef5e527b9414826f7aab62";
  CHECK(sharded_campaign_id(campaign, commit, 0) == "7a72e897c07ddef7");
  CHECK(sharded_campaign_id(campaign, commit, 1) == "5f04b268d3baece3");
}

}  // namespace
}  // namespace ksweep
