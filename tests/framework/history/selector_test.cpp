// Selecting campaigns by git's names and by date, and keeping uncommitted edits apart.
#include <cmath>

#include "archive.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

void check_selections(const Archive& archive, const Record& ids_by_selector) {
  for (const auto& [selector, ids] : ids_by_selector) {
    CAPTURE(selector);
    CHECK(join(archive.cells("campaign_id", {"show", "--list", selector}), " ") == ids);
  }
}

TEST_CASE("a commit may have any name that git knows") {
  SKIP_UNLESS(Process({"sh", "-c", "command -v git"}).wait().status == 0, "git is not installed");
  Archive archive;
  const auto git = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), {"GIT_CONFIG_GLOBAL=/dev/null", "git", "-c",
                                         "user.name=test", "-c", "user.email=test@localhost"});
    const Finished finished = Process(arguments, archive.root()).wait();
    REQUIRE(finished.status == 0);
    return std::string(trim(finished.out));
  };
  git({"init"});
  for (const std::string id : {"a1", "b1"}) {
    git({"commit", "--allow-empty", "-m", id});
    git({"tag", "-a", "-m", id, "v-" + id});
    git({"branch", "topic/" + id});
    archive.invocation.git_commit = git({"rev-parse", "HEAD"});
    archive.add(id, {timed(1)});
  }
  archive.invocation.git_dirty = true;
  archive.add("c1", {timed(1)});
  check_selections(archive, {{"HEAD", "b1"},
                             {"HEAD~1", "a1"},
                             {"commit=HEAD^", "a1"},
                             {"v-a1", "a1"},
                             {"topic/b1", "b1"},
                             {"HEAD-dirty", "c1"},
                             {"HEAD~1+HEAD", "a1 b1"},
                             {"HEAD,latest", "b1"}});
  git({"commit", "--allow-empty", "-m", "never run"});
  CHECK_THAT(archive.ksweep({"show", "HEAD"}).err,
             contains("the commit " + git({"rev-parse", "HEAD"}).substr(0, 8)));
  CHECK(archive.ksweep({"show", "commit=--all"}).status == 2);
}

TEST_CASE("campaigns are selected by the day on which they started") {
  Archive archive;
  for (const char* id : {"a1", "b1", "c1", "d1"}) archive.add(id, {timed(1)});
  archive.query(
      "UPDATE invocation SET started_at = '2026-03-0' || (6 + key) || 'T23:30:00.000Z' WHERE key < "
      "4");
  check_selections(archive, {{"2026-03-08", "b1"},
                             {"date=2026-03-07+2026-03-09", "a1 c1"},
                             {"before=2026-03-09", "a1 b1"},
                             {"since=2026-03-08,before=2026-03-10", "b1 c1"},
                             {"before=2026-03-09,latest", "b1"},
                             {"before=2026-03-09T01:00+02:00", "a1"},
                             {"since=yesterday", "d1"}});
  for (const char* selector : {"since=8", "since=2026-13-01", "2026-03-01"}) {
    CHECK_THAT(archive.ksweep({"show", selector}).err, contains("a date such as 2026-03-08"));
  }
}

TEST_CASE("runs with uncommitted edits are marked, and do not count as their commit") {
  Archive archive;
  const auto add = [&](const char* id, const char* commit, bool is_dirty, double ms) {
    archive.invocation.git_commit = commit;
    archive.invocation.git_dirty = is_dirty;
    archive.add(id, {timed(ms)}, {{"at", commit}});
  };
  add("a1", "c0ffee1100", false, 1);
  for (const double ms : {3.0, 0.4, 2.0, 1.5}) add("a2", "c0ffee1100", true, ms);
  add("b1", "decade2200", false, 1.1);
  add("c1", "facade3300", true, 1.1);
  check_selections(archive, {{"c0ffee", "a1"}, {"c0ffee-dirty", "a2"}});
  CHECK(archive.cells("verdict", {"compare", "c0ffee", "decade"}) == Arguments{"slower"});
  const Record by_tag = archive.rows({"compare", "at=c0ffee1100", "decade"}).at(0);
  CHECK(by_tag.at("verdict") == "slower");
  CHECK(by_tag.at("note") == "OLD leaves out 4 runs with uncommitted edits");
  CHECK_THAT(archive.ksweep({"compare", "a1", "c1"}).out,
             contains("OLD is campaign a1, and NEW is campaign c1 with uncommitted edits"));
  CHECK_THAT(archive.ksweep({"show", "facade"}).err, contains("which is 'facade-dirty'"));
  CHECK(archive.cells("commits", {"show", "--list", "c1"}) == Arguments{"facade33-dirty"});
  const Record point = archive.rows({"history", "k"}).at(5);
  CHECK(point.at("mark") == "unconfirmed step");
  CHECK(std::abs(std::stod(point.at("ratio")) - 1.1) < 1e-9);
  CHECK_THAT(archive.ksweep({"history", "k"}).out, contains("c0ffee11-dirty"));
}

}  // namespace
}  // namespace ksweep::test
