#include "core/errors.hpp"
#include "store/database.hpp"
#include "store/file_system.hpp"
#include "store/recorder.hpp"
#include "store/schema.hpp"
#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep {
namespace {

TEST_CASE("a migration keeps every row and the user's own views, or changes nothing") {
  const test::Session session;
  session.query(test::read_file(test::build_directory() / "tests/format_1.sql"));
  session.query("CREATE VIEW mine AS SELECT kernel FROM results");
  const Connection database = open_for_writing(session.database());
  const std::string everything = "SELECT * FROM results JOIN timings USING (trial_id), mine";
  const std::vector<test::Record> before = session.query(everything);
  REQUIRE_FALSE(before.empty());

  std::vector<std::string_view> steps(migrations().begin(), migrations().end());
  steps.emplace_back("ALTER TABLE trial ADD COLUMN joules REAL");
  steps.emplace_back("UPDATE trial SET joules = nonsense");
  CHECK_THROWS_AS(migrate(database, steps), StoreError);
  CHECK(session.value("PRAGMA user_version") == std::to_string(migrations().size()));
  CHECK(session.query(everything) == before);

  steps.back() = "UPDATE trial SET joules = 1";
  migrate(database, steps);
  CHECK(session.value("PRAGMA user_version") == std::to_string(steps.size()));
  CHECK(session.value("SELECT min(joules) FROM trial") == "1.0");
  CHECK(session.query(everything) == before);
  CHECK_THROWS_WITH(open_for_reading(session.database()), test::contains("newer ksweep"));
}

TEST_CASE("throttled samples are kept, and flagged") {
  const test::Session session;
  const std::vector<TrialRecord> trials{
      {.id = "a",
       .kernel = "k",
       .variant = "v",
       .samples = {{.ms = 1, .clock_mhz = 1980}, {.ms = 3, .clock_mhz = 990, .throttled = "heat"}},
       .plugin = {.path = "k.so"}}};
  Recorder(open_for_writing(session.database()), {.id = "c"}, {}).store(trials);
  CHECK(session.value(
            "SELECT samples || ' ' || throttled_samples || ' ' || median_ms FROM results") ==
        "2 1 2.0");
  CHECK(session.value("SELECT clock_mhz FROM timings WHERE throttled = 'heat'") == "990");
}

TEST_CASE("network file systems are told from local ones") {
  for (const unsigned long nfs_lustre_gpfs_fuse :
       {0x6969UL, 0x0BD00BD0UL, 0x47504653UL, 0x65735546UL}) {
    CHECK(is_shared_file_system(nfs_lustre_gpfs_fuse));
  }
  for (const unsigned long ext4_tmpfs_overlay : {0xEF53UL, 0x01021994UL, 0x794C7630UL}) {
    CHECK_FALSE(is_shared_file_system(ext4_tmpfs_overlay));
  }
}

}  // namespace
}  // namespace ksweep
