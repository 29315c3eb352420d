// The kernel `contraction`, through the real program.
#include <map>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

std::string sweep_of(const std::string& params) {
  return "name = 'networks'\n[measure]\nsamples = 2\nwarmup = 0\n[[sweep]]\nkernel = "
         "'contraction'\ndevices = 'cpu'\nthreads = 2\nparams = { " +
         params + " }\n";
}

TEST_CASE("each kind of network is verified in each type, on fresh values too") {
  const Session session;
  const Finished finished = session.run(
      sweep_of("network = ['abx,bcx,ca->xa', 'chain:7', 'grid:3x4', 'circuit:2x3x6'], extent = 3, "
               "samples = 2, "
               "type = ['float32', 'float64', 'complex64', 'complex128'], slices = [1, 4]"));
  INFO(finished.out << finished.err);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'ok' AND prepare_ms = 0 AND "
                       "checks LIKE '%fresh%' AND checks LIKE '%can_fail%' AND "
                       "json_extract(notes, '$.slices') + 0 >= json_extract(params, '$.slices')") ==
        32);
}

TEST_CASE("a network is sliced to fit its workspace, or is out of memory while the sweep goes on") {
  const Session session;
  const Finished finished = session.run(sweep_of(
      "network = 'grid:4x4', extent = [4, 1000], samples = 2, workspace = [8, 4000, 1000000]"));
  CHECK(finished.status == 1);
  const std::string rows =
      " FROM results ORDER BY json_extract(params, '$.extent'), json_extract(params, "
      "'$.workspace')";
  CHECK(session.column("SELECT status" + rows) ==
        std::vector<std::string>{"out_of_memory", "ok", "ok", "out_of_memory", "out_of_memory",
                                 "out_of_memory"});
  CHECK_THAT(session.value("SELECT message" + rows), contains("raise workspace"));
  CHECK(session.number("SELECT json_extract(notes, '$.slices')" + rows + " LIMIT 1, 1") > 1);
  CHECK(session.number("SELECT json_extract(notes, '$.workspace')" + rows + " LIMIT 1, 1") <= 4000);
  CHECK(session.number("SELECT json_extract(notes, '$.slices')" + rows + " LIMIT 2, 1") == 1);
}

TEST_CASE("a network that makes no sense is refused before anything runs") {
  const Session session;
  const std::map<std::string, std::string> faults = {
      {"network = 'ab,bc'", "--set-literal"},
      {"network = 'ab,bc->ad'", "'d' is in no tensor"},
      {"network = 'ab->aa'", "'a' twice"},
      {"network = '...a,a->'", "only letters"},
      {"network = 'ab->a', extents = 'z=3'", "which the network lacks"},
      {"network = 'ab->a', extents = 'a=0'", "numbers from 1"},
      {"network = 'grid:4'", "grid:RxC"},
      {"network = 'circuit:1x1x9'", "at least two qubits"},
      {"network = 'chain:4000000000'", "more than 4096 tensors"},
      {"network = 'circuit:30x30x100'", "more than 4096 tensors"}};
  for (const auto& [params, message] : faults) {
    const Finished finished = session.run(sweep_of(params));
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains(message));
  }
}

}  // namespace
}  // namespace ksweep::test
