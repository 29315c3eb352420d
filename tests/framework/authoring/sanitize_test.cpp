// `ksweep run --sanitize`.
#include <csignal>

#include "inspect/sanitizer.hpp"
#include "stand_in.hpp"
#include "support/catch.hpp"
#include "support/toolkits.hpp"

namespace ksweep::test {
namespace {

constexpr const char* overrun = R"(========= COMPUTE-SANITIZER
========= Invalid __global__ read of size 4 bytes
=========     at add(const float *, float *)+0x70 in add.cu:12
=========     by thread (3,0,0) in block (1,0,0)
=========
========= Invalid __global__ write of size 4 bytes
=========     at later(float *)+0x10 in add.cu:30
=========
========= ERROR SUMMARY: 2 errors
)";

constexpr const char* race = R"(========= COMPUTE-SANITIZER
========= Error: Race reported between Write access at sum(float *)+0x90 in sum.cu:8
=========     and Read access at sum(float *)+0xb0 in sum.cu:9 [128 hazards]
=========
========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)
)";

// A campaign of three rivals that ran on the CPU and are labelled as a GPU's. The stand-in for the
// tool replays on the CPU, and its log is clean unless there is a file TOOL-TRIAL.
struct Rivals : Session {
  Arguments command{"run",       "--kernel",  "pi",    "--device",   "cpu",
                    "--variant", "simd",      "--set", "n=1000",     "--threads",
                    "1,2,3",     "--samples", "2",     "--campaign", "c"};
  Arguments by_speed;

  Rivals() {
    add_program(*this, "bin/compute-sanitizer", R"sh(
while [ "${1#--}" != "$1" ]; do
  case $1 in --tool=*) tool=${1#*=} ;; --log-file=*) log=${1#*=} ;; esac
  shift
done
echo "$tool $3" >> calls
[ -f script ] && . ./script
"$@" --device cpu
cat "$tool-$3" > "$log" || echo '========= ERROR SUMMARY: 0 errors' > "$log")sh");
    REQUIRE(ksweep(command).status == 0);
    // Only while a run lasts, since resuming looks for the CPU's rows.
    query(
        "CREATE TRIGGER begun AFTER INSERT ON invocation BEGIN UPDATE trial SET device = 'cuda:0'; "
        "END");
    query(
        "CREATE TRIGGER ended AFTER UPDATE OF exit_status ON invocation BEGIN UPDATE trial SET "
        "device = 'cpu'; END");
    by_speed = column("SELECT trial_id FROM results ORDER BY median_ms, trial_id");
    command.insert(command.end(), {"--resume", "--sanitize"});
  }

  std::string cell(const std::string& expression, std::size_t rank) const {
    return value("SELECT " + expression + " FROM trial WHERE id = '" + by_speed.at(rank) + "'");
  }
  std::string tools_passed(std::size_t rank) const {
    return cell(
        "(SELECT group_concat(value) FROM json_each(checks) WHERE value IN "
        "('memcheck', 'racecheck'))",
        rank);
  }
};

TEST_CASE_METHOD(Rivals, "sanitize marks a clean winner, once, and leaves the others alone") {
  CHECK(ksweep(command).status == 0);
  CHECK(ksweep(command).status == 0);
  CHECK(read_file(path("calls")) ==
        "memcheck " + by_speed[0] + "\nracecheck " + by_speed[0] + "\n");
  CHECK(tools_passed(0) == "memcheck,racecheck");
  CHECK(tools_passed(1) == "NULL");
  CHECK(value("SELECT count(*) FROM results WHERE status = 'ok'") == "3");
}

TEST_CASE_METHOD(Rivals, "sanitize fails faulted winners until one passes, also in a merged copy") {
  REQUIRE(ksweep({"merge", "results.db", "--db", "copy.db"}).status == 0);
  write("memcheck-" + by_speed[0], overrun);
  write("racecheck-" + by_speed[1], race);
  const Finished run = ksweep(command);
  CHECK(run.status == 1);
  CHECK_THAT(run.out, contains("2 wrong"));
  CHECK(cell("message", 0) ==
        "memcheck: Invalid __global__ read of size 4 bytes at add(const float *, float *)+0x70 "
        "in add.cu:12");
  CHECK_THAT(cell("message", 1), contains("racecheck: Error: Race reported") &&
                                     contains("sum.cu:8") && contains("sum.cu:9"));
  CHECK(column("SELECT trial_id FROM best") == Arguments{by_speed[2]});
  CHECK(tools_passed(2) == "memcheck,racecheck");
  CHECK(column("SELECT id FROM trial WHERE samples OR median_ms OR min_ms OR throughput") ==
        Arguments{by_speed[2]});
  CHECK(column("SELECT DISTINCT trial_id FROM timings WHERE phase = 'run'") ==
        Arguments{by_speed[2]});
  CHECK(value("SELECT exit_status FROM invocation ORDER BY key DESC") == "1");
  CHECK(ksweep(command).status == 1);

  REQUIRE(ksweep({"merge", "results.db", "--db", "copy.db"}).status == 0);
  for (const char* sql : {"SELECT * FROM results ORDER BY 1", "SELECT count(*) FROM timings"}) {
    CHECK(ksweep({"query", sql, "--format=csv", "--db", "copy.db"}).out ==
          ksweep({"query", sql, "--format=csv"}).out);
  }
}

TEST_CASE_METHOD(Rivals, "sanitize gives no verdict when the tool cannot do its work") {
  const auto [script, reason] = GENERATE(table<std::string, std::string>(
      {{R"(echo '========= Error: Device not supported.' > "$tool-$3"
           echo '========= ERROR SUMMARY: 1 error' >> "$tool-$3")",
        "Device not supported"},
       {"echo 'unrecognised option'; exit 255", "status 255: unrecognised option"},
       {"exit 0", "status 0"},
       {R"(: > "$tool-$3")", "no clean summary"}}));
  write("script", script);
  const Finished run = ksweep(command);
  CHECK(run.status == 3);
  CHECK_THAT(run.err, contains("memcheck could not check") && contains(reason));
  CHECK(cell("status", 0) == "ok");
  CHECK(tools_passed(0) == "NULL");
}

TEST_CASE_METHOD(Rivals, "sanitize stops the tool on a signal") {
  write("script", "echo $$ > pid; exec sleep 600");
  const auto process = start(command);
  REQUIRE(eventually([&] { return read_file(path("pid")).ends_with('\n'); }));
  kill(process->pid(), SIGTERM);
  CHECK(process->wait().status == 128 + SIGTERM);
  CHECK(kill(std::stoi(read_file(path("pid"))), 0) != 0);
  CHECK(tools_passed(0) == "NULL");
}

TEST_CASE("sanitize needs the tool only for GPU trials") {
  SKIP_UNLESS(!find_cuda_tool("compute-sanitizer"), "compute-sanitizer is installed");
  CHECK(Session()
            .ksweep({"run", "--kernel", "pi", "--device", "cpu", "--set", "n=10", "--samples", "1",
                     "--sanitize"})
            .status == 0);
  const DeviceInfo gpu{"cuda:0", 0};
  CHECK_THROWS_WITH(require_sanitizer({.placements = {{.device = &gpu}}}), contains("install it"));
}

TEST_CASE("sanitize finds faults that leave the answer right", "[gpu]") {
  SKIP_UNLESS(has_gpu() && find_cuda_tool("compute-sanitizer"), "no GPU, or no compute-sanitizer");
  const auto [fault, verdict] = GENERATE(table<std::string, std::string>(
      {{"0", "ok"}, {"1", "wrong memcheck: Invalid __global__ read"}, {"2", "wrong racecheck: "}}));
  const Session session;
  session.write("copy.cu", R"(/* ksweep
[sweep]
block = 64
[sweep.params]
n = 64
size = "n"
reference = "plain"
function = "staged"
options = ["-lineinfo"]
arguments = ["out float y[n]", "float x[n] = random", "int n"]
*/
__global__ void plain(float* y, const float* x, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x];
}

__global__ void staged(float* y, const float* x, int n) {
  __shared__ volatile float slots[64];
  const int i = threadIdx.x;
  slots[i] = x[i];
  if (FAULT != 2) __syncthreads();
  float unused = slots[(i + 32) % n];
  // Up to 256 KiB past the end, which is beyond the guard zone but inside the mapped pages.
  if (FAULT == 1) unused += static_cast<const volatile float*>(x)[n + 1024 * (i + 1)];
  y[i] = unused == 12345.678f ? 0 : x[i];
})");
  const Finished run = session.ksweep({"run", "copy.cu", "--device", "cuda:0", "--samples", "2",
                                       "--set", "FAULT=" + fault, "--sanitize"});
  INFO(run.err);
  CHECK(run.status == (fault == "0" ? 0 : 1));
  const std::string found =
      session.value("SELECT status || ' ' || coalesce(message, '') FROM results");
  CHECK_THAT(found, contains(verdict));
  if (fault != "0") CHECK_THAT(found, contains("staged") && contains("copy.cu:"));
}

}  // namespace
}  // namespace ksweep::test
