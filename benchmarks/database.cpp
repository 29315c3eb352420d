// Fills a database with 100,000 trials and 10 million samples, then times the real program on it.
// docs/development.md has the method and the figures.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numbers>
#include <random>

#include "core/json.hpp"
#include "core/statistics.hpp"
#include "core/stopwatch.hpp"
#include "plan/identity.hpp"
#include "store/database.hpp"
#include "store/lookup.hpp"
#include "store/recorder.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

constexpr unsigned campaigns = 100;
constexpr unsigned trials_in_campaign = 1000;
constexpr unsigned samples_in_trial = 100;
constexpr unsigned trials_in_commit = 50;
constexpr int repeats = 5;

constexpr const char* large_experiment = R"(
[[sweep]]
kernel = "pi"
devices = "cpu"
variants = ["scalar", "simd"]
threads = [1, 2]
params = { n = { from = 1, to = 12500, step = 1 }, rule = ["left", "midpoint"] }
)";

// All are of one kernel, which is the hardest case for `history`: 10 sizes, 4 variants, 25 blocks.
TrialRecord make_trial(unsigned number, std::mt19937_64& random) {
  const std::string params = to_json(Values{{"n", std::int64_t{1000} << (number / 100)}});
  const Shape block{32 * (1 + number % 25), 1, 1};
  const LaunchRecord launch{true, block, {1056, 1, 1}, 32, 0, 1.0};
  TrialRecord trial{
      .id = random_id(),
      .slot = hash_of({std::to_string(number)}),
      .resume_key = random_id(),
      .started_at = utc_now(),
      .kernel = "pi",
      .variant = fmt::format("variant{}", number / 25 % 4),
      .problem_id = hash_of({params}),
      .question_id = hash_of({params}),
      .question_json = params,
      .params_json = params,
      .device = {"cuda:0", 0, "A GPU", "GPU-01234567-89ab-cdef-0123-456789abcdef"},
      .launch = launch,
      .findings = {.timer = Timer::gated,
                   .verified_by = "reference",
                   .input_hash = hash_of({params}),
                   .outputs = {{"value", std::numbers::pi}},
                   .work = {1e9, "terms"},
                   .phases = {{"load", 1}, {"upload", 1}, {"prepare", 1}},
                   .launches = {launch}},
      .plugin = {"/opt/ksweep/bin/plugins/pi.so", hash_of({"pi"}), "GCC 12", "CUDA 13"},
      .recipe = {{"kernel", "pi"}, {"variant", "variant"}, {"block", to_text(block)}}};
  trial.contest = contest_of(trial);
  trial.series = series_of(trial);
  std::normal_distribution<double> noise(1, 0.005);
  for (unsigned i = 0; i < samples_in_trial; ++i) {
    trial.samples.push_back(
        {(0.1 + 0.001 * number) * noise(random), i * 3 / samples_in_trial, 1980});
  }
  return trial;
}

void fill(const std::string& path) {
  const Connection database = open_for_writing(path);
  std::mt19937_64 random(1);
  double seconds = 0;
  double cpu_seconds = 0;
  for (unsigned campaign = 0; campaign < campaigns; ++campaign) {
    std::vector<TrialRecord> trials;
    trials.reserve(trials_in_campaign);
    for (unsigned i = 0; i < trials_in_campaign; ++i) trials.push_back(make_trial(i, random));
    const Stopwatch storing;
    const std::clock_t cpu_start = std::clock();
    Recorder recorder(database, {random_id(), "nightly"},
                      {.experiment_text = std::string(1000, '#')});
    for (unsigned first = 0; first < trials_in_campaign; first += trials_in_commit) {
      recorder.store(std::span(trials).subspan(first, trials_in_commit));
    }
    recorder.finish(0);
    seconds += storing.seconds();
    cpu_seconds += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  }
  constexpr double samples = campaigns * trials_in_campaign * samples_in_trial;
  fmt::print("stored {:.0f} samples a second, {:.0f} a second of CPU, in {} MB\n",
             samples / seconds, samples / cpu_seconds, fs::file_size(path) / 1'000'000);
}

struct Cost {
  double seconds;
  double cpu_seconds;
  double megabytes;
};

// In a process of its own, so that the memory of one step is not charged to the next.
Cost cost_of(const std::function<void()>& work) {
  std::fflush(stdout);
  const Stopwatch running;
  const pid_t child = fork();
  if (child == 0) {
    work();
    std::exit(0);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw std::runtime_error("a step failed; errors.txt in the folder may tell why");
  }
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  return {running.seconds(), seconds(usage.ru_utime) + seconds(usage.ru_stime),
          usage.ru_maxrss * 1024 / 1e6};
}

[[noreturn]] void become_ksweep(TextList words) {
  words.insert(words.begin(), fs::read_symlink("/proc/self/exe").parent_path() / "../bin/ksweep");
  words.insert(words.end(), {"--db", "large.db"});
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  dup2(open("errors.txt", O_WRONLY | O_CREAT | O_TRUNC, 0644), STDERR_FILENO);
  execv(pointers.front(), pointers.data());
  _exit(127);
}

void time_command(const TextList& words, int times = repeats) {
  std::vector<double> seconds;
  std::vector<double> cpu_seconds;
  double megabytes = 0;
  for (int i = 0; i < times; ++i) {
    const Cost cost = cost_of([&] { become_ksweep(words); });
    seconds.push_back(cost.seconds);
    cpu_seconds.push_back(cost.cpu_seconds);
    megabytes = std::max(megabytes, cost.megabytes);
  }
  fmt::print("{:8.3f} s {:8.3f} s of CPU {:5.0f} MB  {}\n", median(seconds), median(cpu_seconds),
             megabytes, join(words, " "));
}

void run(const fs::path& folder) {
  fs::create_directories(folder);
  fs::current_path(folder);
  if (!fs::exists("large.db")) cost_of([] { fill("large.db"); });
  std::ofstream("large.toml") << large_experiment;
  const std::string campaign = find_campaign(open_for_reading("large.db"), "latest~50");
  const std::string trial =
      open_for_reading("large.db").texts("SELECT trial_id FROM results LIMIT 1").front();
  time_command({"show"});
  time_command({"show", trial});
  time_command({"show", "--list"});
  time_command({"history", "pi"});
  time_command({"history", "pi", "--variant", "variant1", "--set", "n=8000"});
  for (const char* view : {"results", "best"}) {
    time_command(
        {"query", fmt::format("SELECT * FROM {} WHERE campaign_id = '{}'", view, campaign)});
  }
  time_command({"compare", "latest~1", "latest"});
  time_command({"run", "large.toml", "--dry-run"});
  time_command({"export"}, 1);
  time_command({"export", "--samples"}, 1);
}

}  // namespace
}  // namespace ksweep

int main(int count, char** words) try {
  if (count != 2) throw std::runtime_error("usage: database_benchmark FOLDER, which needs 500 MB");
  ksweep::run(words[1]);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputc('\n', stderr);
  return 1;
}
