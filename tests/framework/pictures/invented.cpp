#include "invented.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "core/json.hpp"
#include "plan/identity.hpp"
#include "store/database.hpp"
#include "store/recorder.hpp"
#include "support/hash.hpp"

namespace ksweep::test {
namespace {

// One sample is the median, and the others lie on either side of it, with a longer tail above.
std::vector<Sample> samples_for(const InventedTrial& trial, std::mt19937& random) {
  std::vector<Sample> samples;
  std::exponential_distribution<double> distance(200);
  for (unsigned i = 0; i < trial.samples; ++i) {
    const double shift = i == 0 ? 0 : distance(random) * (i % 2 == 0 ? 2.5 : -1);
    const bool is_throttled = trial.is_throttled && shift > 0;
    samples.push_back(
        {trial.ms * (1 + shift), i / 7, 1980, is_throttled ? "power cap" : "", trial.parts});
  }
  return samples;
}

TrialRecord record_of(const InventedTrial& trial, const std::string& date, std::mt19937& random) {
  const std::string question = to_json(trial.question);
  Values params = trial.question;
  params.insert(trial.tuned.begin(), trial.tuned.end());
  const bool is_gpu = trial.threads == 0;
  const Status status = trial.outcome.status;
  const bool is_timed = is_sound(status) || status == Status::pruned;
  TrialRecord record{.id = random_id(),
                     .slot = hash_of({trial.kernel, trial.variant, to_json(params),
                                      to_text(trial.block), std::to_string(trial.threads)}),
                     .started_at = date,
                     .kernel = trial.kernel,
                     .variant = trial.variant,
                     .problem_id = hash_of({trial.kernel, question}),
                     .question_id = hash_of({trial.kernel, question}),
                     .question_json = question,
                     .params_json = to_json(params),
                     .device = {.label = is_gpu ? "cuda:0" : "cpu",
                                .model = is_gpu ? "Imaginary GPU" : "Imaginary CPU"},
                     .launch = {.block = is_gpu ? trial.block : Shape{}},
                     .threads = trial.threads,
                     .outcome = trial.outcome,
                     .findings = {.timer = is_gpu ? Timer::gated : Timer::wall,
                                  .verified_by = "reference",
                                  .preparation = {trial.prepare_ms, 0.98 * trial.prepare_ms,
                                                  1.03 * trial.prepare_ms},
                                  .transfer_ms = trial.transfer_ms,
                                  .is_disturbed = trial.is_disturbed,
                                  .cost = trial.cost,
                                  .work = trial.work,
                                  .phases = trial.phases},
                     .samples = is_timed ? samples_for(trial, random) : std::vector<Sample>(),
                     .plugin = {"invented.so", "0123456789abcdef", "GCC 12", "12.8"}};
  record.launch.registers = trial.registers;
  record.launch.occupancy = trial.occupancy;
  record.findings.outputs = trial.outputs;
  record.contest = contest_of(record);
  record.series = series_of(record);
  return record;
}

// Small blocks leave the GPU idle, and narrow ones waste memory bandwidth.
InventedTrial blur_trial(std::int64_t n, int variant, Shape block) {
  const std::array variants{"naive", "coalesced", "tiled", "vectorised", "fused"};
  const double penalty = (1 + 40 / block.volume() + block.volume() / 6000) * (1 + 3.0 / block.x) *
                         (1 + 0.02 * std::log2(block.z));
  const double pixels = static_cast<double>(n) * static_cast<double>(n);
  InventedTrial trial{.variant = variants.at(variant),
                      .question = {{"n", n}},
                      .block = block,
                      .ms = 0.004 + pixels * 2e-8 * penalty / std::pow(1.7, variant),
                      .is_throttled = variant == 3 && block.x >= 64,
                      .work = {pixels, "pixels"},
                      .phases = {{"load", pixels * 4e-6},
                                 {"upload", pixels * 2e-7},
                                 {"prepare", 0.05 + variant * pixels * 1e-8},
                                 {"download", pixels * 3e-7}}};
  trial.registers = 32 + 8 * variant;
  trial.occupancy = std::min(1.0, block.volume() / 64) * 32 / trial.registers;
  if (variant < 3) {
    trial.parts = {{"rows", trial.ms * 0.3}, {"columns", trial.ms * (0.68 - 0.15 * variant)}};
  }
  if (variant == 1) trial.outcome = {Status::unverified};
  if (penalty > 60) trial.outcome = {Status::pruned, "over 60 times as slow as the best so far"};
  if (variant == 4 && block.volume() == 1024 && block.z == 1) {
    trial.outcome = {Status::skipped, "1024 threads need 73728 registers; the limit is 65536"};
  }
  if (variant == 4 && block.y == 64) {
    trial.outcome = {Status::wrong, fmt::format("out[{}] is 0, not 0.25", block.x * 64)};
  }
  return trial;
}

}  // namespace

std::string store_campaign(const std::string& database, const std::vector<InventedTrial>& trials,
                           int day, const std::string& name) {
  const std::string date = fmt::format("2026-03-{:02}T02:00:00.000Z", day);
  const std::string id = hash_of({date});
  Recorder recorder(
      open_for_writing(database),
      {.id = id, .experiment = name, .tags_json = to_json(Values{{"name", name}})},
      {.planned = trials.size(),
       .machine = {.host = "nowhere", .system = "Linux", .cpu = {.model = "Imaginary CPU"}},
       .git_commit = hash_of({id}),
       .measure = {{"precision", 0.01}},
       .command = {"run", name},
       .experiment_text = "# " + name + "\n[[sweep]]\nparams = { n = 1, graph = 1, path = 1 }\n"});
  std::mt19937 random(day);
  std::vector<TrialRecord> records;
  records.reserve(trials.size());
  for (const InventedTrial& trial : trials) records.push_back(record_of(trial, date, random));
  recorder.store(records);
  recorder.finish(0);
  return id;
}

std::vector<InventedTrial> five_trials() {
  return {{.block = {256, 1, 1}, .ms = 1.25},
          {.block = {32, 8, 1}, .ms = 1},
          {.block = {16, 16, 1}, .ms = 1.5},
          {.block = {8, 8, 4}, .ms = 2},
          {.variant = "openmp", .threads = 8, .ms = 20}};
}

std::vector<InventedTrial> charged_trials() {
  std::vector<InventedTrial> trials{
      {.ms = 1, .prepare_ms = 1, .transfer_ms = 78},
      {.variant = "eager", .ms = 0.5, .prepare_ms = 30, .transfer_ms = 78},
      {.variant = "lucky", .ms = 0.25, .transfer_ms = 78, .is_disturbed = true},
      {.variant = "openmp", .threads = 8, .ms = 20}};
  for (const std::int64_t n : {1000, 8000}) {
    const Values question{{"n", n}};
    const double ms = static_cast<double>(n) / 1000;
    trials.push_back({.kernel = "color",
                      .variant = "hasty",
                      .question = question,
                      .ms = ms,
                      .transfer_ms = 39 * ms,
                      .cost = 14});
    trials.push_back({.kernel = "color",
                      .variant = "tidy",
                      .question = question,
                      .ms = 2 * ms,
                      .transfer_ms = 38 * ms,
                      .cost = 11});
    trials.push_back({.kernel = "color",
                      .variant = "greedy",
                      .question = question,
                      .threads = 1,
                      .ms = 10 * ms,
                      .cost = 12});
  }
  return trials;
}

std::vector<InventedTrial> tuned_trials() {
  std::vector<InventedTrial> trials;
  for (const auto& [tile, by_tile] :
       {std::pair<std::int64_t, double>{8, 8}, {16, 2}, {32, 1}, {64, 4}}) {
    for (const std::int64_t unroll : {1, 2, 4}) {
      for (const std::string order : {"rows", "columns"}) {
        for (const bool pad : {false, true}) {
          trials.push_back(
              {.ms = by_tile * (1 + 1.0 / unroll) * (order == "rows" ? 1 : 1.1),
               .tuned = {{"tile", tile}, {"unroll", unroll}, {"order", order}, {"pad", pad}},
               .registers = static_cast<unsigned>(32 * unroll),
               .occupancy = 1.0 / unroll});
          if (tile == 64 && unroll == 4)
            trials.back().outcome = {Status::skipped, "too many registers"};
        }
      }
    }
  }
  return trials;
}

std::vector<InventedTrial> five_thousand_trials() {
  std::vector<InventedTrial> trials;
  for (std::int64_t n = 1024; n <= 16384; n *= 2) {
    for (unsigned code = 0; code < 5 * 11 * 11 * 4; ++code) {
      const Shape block{1U << code % 11, 1U << code / 11 % 11, 1U << code / 121 % 4};
      if (block.volume() <= 1024) trials.push_back(blur_trial(n, code / 484, block));
    }
  }
  for (int scale = 14; scale < 24; ++scale) {
    const double edges = std::ldexp(16, scale);
    const InventedTrial base{.kernel = "triangles",
                             .question = {{"graph", fmt::format("kron:{}", scale)}},
                             .work = {edges, "edges"}};
    const auto add = [&](const char* variant, unsigned threads, double ms) {
      InventedTrial& trial = trials.emplace_back(base);
      trial.variant = variant;
      trial.threads = threads;
      trial.ms = ms;
    };
    for (const unsigned threads : {1, 2, 4, 8, 16, 32, 64}) {
      add("merge", threads, std::pow(edges, 1.25) * 6e-6 * (0.01 + 1.0 / threads));
      add("hash", threads, std::pow(edges, 1.2) * 4e-6 * (0.05 + 1.0 / threads));
    }
    add("simple", 0, 0.02 + std::pow(edges, 1.3) * 1e-8);
    add("bitmap", 0, 0.08 + edges * 2e-7);
  }
  trials.back().outcome = {Status::out_of_memory, "cannot allocate 160 GiB"};
  return trials;
}

std::vector<InventedTrial> trials_named(const std::string& text) {
  std::vector<InventedTrial> trials;
  for (const std::int64_t n : {1000, 8000}) {
    for (InventedTrial trial : five_trials()) {
      trial.kernel = text;
      trial.variant = text + trial.variant;
      trial.question = {{text, n}, {"path", text}};
      trial.tuned = {{text + "!", text + std::to_string(trial.block.y % 16)},
                     {"z", std::int64_t{trial.block.z}}};
      trial.outputs = {{text, text}};
      trial.work = {1e6, text};
      trial.phases = {{text, 0.5}};
      trial.parts = {{text, 0.5}};
      trials.push_back(trial);
    }
  }
  trials.back().outcome = {Status::crashed, text};
  return trials;
}

std::vector<std::string> awkward_names() {
  std::string chinese;
  for (int i = 0; i < 200; ++i) chinese += "三角形";
  return {R"(</title></text></svg></pre><script>document.title=1</script><img src=x> "'&amp; ]]>)",
          std::string("a\0b", 3) + "\x01\x1b[31m\n\t\x7f\xc2\x85\xef\xbf\xbe\xff\xed\xa0\x80{}%s",
          "../../größe/Ж/🚀", chinese, std::string(20000, 'W')};
}

}  // namespace ksweep::test
