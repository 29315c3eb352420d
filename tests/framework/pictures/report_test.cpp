// `ksweep report` as a user runs it, and the parts of it that have properties.
#include <algorithm>
#include <random>
#include <set>

#include "invented.hpp"
#include "report/html/markup.hpp"
#include "report/html/scale.hpp"
#include "reports.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("a report on a real campaign names the winner that the database does") {
  const Session session;
  REQUIRE(session
              .run("[measure]\nsamples = 3\n[[sweep]]\nkernel = 'pi'\ndevices = 'cpu'\n"
                   "threads = [1, 2]\nparams = { n = [1000, 100000] }\n")
              .status == 0);
  const std::string page = page_of(session);
  for (const std::string& id : session.column("SELECT substr(trial_id, 1, 8) FROM best")) {
    CHECK_THAT(page, contains("<td class=\"id\">" + id));
  }
  check_shows(page, {"8 trials: 8 ok", "[[sweep]]", session.value("SELECT plugin_hash FROM best")});
  check_shows(labels_of(session, "time-by-n-pi-rule-left"), {"|simd|", "|scalar|", "|100k|"});
  check_shows(labels_of(session, "time-by-threads-pi-n-1000-rule-left"), {"|1|2|Threads|"});
  CHECK(session.ksweep({"report", "--output", "-"}).out == page);
}

TEST_CASE("five trials give the right figures, and no chart that has nothing to show") {
  const Session session;
  store_campaign(session.database(), five_trials());
  const std::string page = page_of(session);
  CHECK(files_in(session.path("charts")) ==
        std::set<std::string>{"ranking-blur-n-4096.svg",
                              "time-by-block-shape-blur-n-4096-tiled.svg",
                              "block-shapes-ranked-blur-n-4096-tiled.svg",
                              "speed-up-blur-n-4096.svg", "samples-blur-n-4096.svg"});
  for (const char* absent :
       {"Failures", "Importance", "Parameters", "Size", "Threads", "Phases", "History"}) {
    CHECK_THAT(page, !contains(std::string("<h2>") + absent));
  }
  check_shows(labels_of(session, "ranking-blur-n-4096"),
              {"Fastest: tiled, at 20.0× the speed of openmp",
               "|tiled|cuda:0 · block 32x8|1.000 ms|", "|10 ms|", "timers differ: gated, wall"});
  check_shows(labels_of(session, "time-by-block-shape-blur-n-4096-tiled"),
              {"Median time in ms", "|1.00|1.25|1.50|block z = 4|", "|2.00|"});
  check_shows(
      labels_of(session, "block-shapes-ranked-blur-n-4096-tiled"),
      {"|32x8|1.000 ms|256|1.250 ms, +25%|16x16|1.500 ms, +50%|8x8x4|2.000 ms, 2.00× as long|"});
}

TEST_CASE("the baseline is the slowest variant, or the best trial that fits --baseline") {
  const Session session;
  store_campaign(session.database(), five_trials());
  const auto speedups = [&](const Arguments& options) {
    page_of(session, options);
    return labels_of(session, "speed-up-blur-n-4096");
  };
  check_shows(speedups({}), {"against openmp", "block 32x8|20.0×|"});
  check_shows(speedups({"--baseline", "tiled"}), {"8 threads|0.0500×|"});
  check_shows(speedups({"--baseline", "tiled,block=8x8x4"}), {"32x8|2.00×|", "threads|0.100×|"});
  check_shows(speedups({"--baseline", "device=cpu,threads=8,n=4096"}), {"32x8|20.0×|"});
  const Finished typo = session.ksweep({"report", "--output", "new.html", "--baseline", "tield"});
  CHECK(typo.status == 2);
  CHECK_THAT(typo.err, contains("did you mean 'tiled'"));
  CHECK(!fs::exists(session.path("new.html")));
}

TEST_CASE("doubtful trials are marked and never win, and replaced ones are gone") {
  const Session session;
  store_campaign(session.database(),
                 {{.variant = "retried", .ms = 0.001},
                  {.variant = "guess", .ms = 0.5, .outcome = {Status::unverified}},
                  {.variant = "hot", .ms = 2, .is_throttled = true},
                  {.variant = "slow", .ms = 9, .outcome = {Status::pruned, "far too slow"}}});
  store_campaign(session.database(), {{.variant = "retried", .ms = 3}});
  check_shows(page_of(session), {"4 trials", "<td class=\"winner\">hot<", "far too slow"});
  check_shows(labels_of(session, "ranking-blur-n-4096"),
              {"|2.000 ms|throttled|retried|", "|3.000 ms|guess|", "|500.0 µs|unverified|",
               "|9.000 ms|pruned|"});
}

TEST_CASE("charts rank by cost and total, and a GPU's lead stands beside that with transfers") {
  const Session session;
  store_campaign(session.database(), charged_trials());
  check_shows(
      page_of(session, {"--baseline", "device=cpu"}),
      {">Total<", "<td class=\"winner\">tiled<", "10.0×<small>openmp · 0.250× with transfers",
       "<td class=\"winner\">tidy<", "less cost<small>greedy · cost 12"});
  check_shows(labels_of(session, "ranking-blur-n-4096"),
              {"at 10.0× the speed of openmp (0.250× with transfers)", "Total time",
               "|2.000 ms|run 1.000 ms + prepare 1.000 ms|", "|250.0 µs|disturbed|"});
  check_shows(labels_of(session, "speed-up-blur-n-4096"),
              {"|tiled|with transfers|0.250×|80.00 ms|"});
  check_shows(labels_of(session, "ranking-color-n-1000"),
              {"Least cost: tidy", "|cost 14 · cuda:0"});
  check_shows(labels_of(session, "speed-up-color"),
              {"|5.00×|tidy · cost 11|n = 1000|with transfers|0.250×|"});
}

TEST_CASE("campaigns with nothing, only failures or absurd times still give a report") {
  const Session session;
  store_campaign(session.database(), {}, 1);
  check_shows(page_of(session), {"0 trials", "Provenance"});
  store_campaign(session.database(), {{.outcome = {Status::crashed, "SIGSEGV\nin tiled"}}}, 2);
  check_shows(page_of(session), {"no verified trial", "SIGSEGV\nin tiled"});
  CHECK(files_in(session.path("charts")).empty());
  for (int day = 3; const double factor : {0.0, 1e-30, 1e30}) {
    std::vector<InventedTrial> trials = trials_named("k");
    for (std::size_t i = 0; i < trials.size(); ++i) trials[i].ms *= i == 0 && day > 3 ? 1 : factor;
    store_campaign(session.database(), trials, day++);
    const std::string page = page_of(session);
    CHECK_THAT(page, contains("<svg"));
    for (const char* bad : {"nan\"", "nan ", "inf\"", "inf "}) CHECK(page.find(bad) == page.npos);
  }
}

TEST_CASE("history marks a step, and a campaign can be chosen") {
  const Session session;
  TextList ids;
  for (int day = 1; day <= 12; ++day) {
    ids.push_back(store_campaign(session.database(), {{.ms = day < 8 ? 1 : 1.25}}, day));
  }
  CHECK_THAT(page_of(session), contains("Campaign " + ids.back()));
  check_shows(labels_of(session, "history-blur-n-4096-tiled"), {"+25% on 2026-03-08", "|+25%|"});
  CHECK_THAT(page_of(session, {ids[2].substr(0, 10)}), contains("Campaign " + ids[2]));
  CHECK(session.ksweep({"report", "no-such-tag", "--output", "page.html"}).status == 2);
}

TEST_CASE("5,000 trials give every section in a page of modest size") {
  const Session session;
  REQUIRE(five_thousand_trials().size() >= 5000);
  store_campaign(session.database(), five_thousand_trials());
  const std::string page = page_of(session);
  CHECK(page.size() < 3'000'000);
  check_shows(page, {"<h2>Size", "<h2>Threads", "cannot allocate 160 GiB", "is 0, not 0.25",
                     "the limit is 65536", "13 further charts left out"});
  check_shows(labels_of(session, "time-by-block-shape-blur-n-16384-fused"),
              {"|block z = 8|", "|×|", "|–|", "†|", "† pruned"});
  check_shows(labels_of(session, "time-by-edges-triangles"),
              {"|kron:14|kron:15|", "|graph, placed by edges, log scale|", "|1 s|"});
  check_shows(labels_of(session, "inside-the-run-blur-n-16384"), {"|rows|columns|unmarked|"});
  check_shows(labels_of(session, "around-the-run-blur-n-16384"), {"|run|load|upload|prepare|"});
  CHECK_THAT(page_of(session, {"--charts", "0"}), !contains("left out;"));
  CHECK_THAT(page_of(session, {"latest,kernel=triangles"}), !contains("Ranking: blur"));
}

TEST_CASE("users' words stay text, and give safe and distinct file names") {
  const Session session;
  for (int day = 1; const std::string& name : awkward_names()) {
    store_campaign(session.database(), trials_named(name), day++, name);
    const std::string page = page_of(session);
    for (const char* bad : {"<script>", "<img", "]]>", "\x1b", "\xff", "\xef\xbf\xbe"}) {
      CHECK(page.find(bad) == page.npos);
    }
    CHECK(page.size() < 600'000);
    std::size_t figures = 0;
    for (std::size_t at = 0; (at = page.find("<figure>", at + 1)) != page.npos;) ++figures;
    CHECK(files_in(session.path("charts")).size() == figures);
    for (const std::string& file : files_in(session.path("charts"))) {
      CHECK(file.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == file.size() - 4);
      CHECK(file.size() < 120);
    }
  }
}

TEST_CASE("a bad path is refused, and nothing is touched") {
  const Session session;
  store_campaign(session.database(), five_trials());
  fs::create_symlink("results.db", session.path("link.html"));
  fs::create_hard_link(session.database(), session.path("twin.html"));
  fs::create_directory(session.path("folder"));
  const std::string before = read_file(session.database());
  for (const auto& [path, reason] :
       std::map<std::string, std::string>{{"results.db", "belongs to a database"},
                                          {"folder/../results.db-wal", "belongs to a database"},
                                          {"link.html", "belongs to a database"},
                                          {"twin.html", "belongs to a database"},
                                          {"folder", "is a folder"},
                                          {"missing/page.html", "there is no folder"},
                                          {std::string(300, 'a'), "too long"},
                                          {"", "empty"}}) {
    const Finished refused = session.ksweep({"report", "--output", path});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, contains(reason));
  }
  CHECK(session.ksweep({"report", "--svg", "results.db"}).status == 2);
  CHECK(session.ksweep({"report", "--svg", "results.db-journal"}).status == 2);
  CHECK_THAT(session.ksweep({"report"}).err, contains("--output"));
  CHECK(read_file(session.database()) == before);
  CHECK(files_in(session.root()) ==
        std::set<std::string>{"folder", "link.html", "results.db", "twin.html"});
}

TEST_CASE("a write that fails half way leaves the old report") {
  Session session;
  store_campaign(session.database(), five_thousand_trials());
  session.write("out/page.html", "old");
  session.environment = {"sh", "-c", R"(ulimit -f 200; exec "$@")", "sh"};
  const Finished cut = session.ksweep({"report", "--output", "out/page.html"});
  CHECK(cut.status == 3);
  CHECK_THAT(cut.err, contains("cannot write 'out/page.html'"));
  CHECK(read_file(session.path("out/page.html")) == "old");
  CHECK(files_in(session.path("out")).size() == 1);
}

TEST_CASE("an axis holds its range, with a few distinct ticks") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(-5, 6);
  for (int i = 0; i < 500; ++i) {
    const double low = std::pow(10, exponent(random));
    const html::Range range{low, low * (1 + std::pow(10, exponent(random)))};
    for (const auto make : {html::linear_scale, html::log_scale}) {
      const html::Scale scale = make(range, html::Unit::milliseconds);
      std::set<std::string> labels;
      for (const html::Tick& tick : scale.ticks) labels.insert(tick.label);
      INFO(range.low << " to " << range.high);
      REQUIRE((scale.low <= range.low && range.high <= scale.high));
      REQUIRE(labels.size() == scale.ticks.size());
      REQUIRE((labels.size() >= 2 && labels.size() <= 10));
    }
  }
}

TEST_CASE("fitted text keeps to its room, whatever its bytes") {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    std::string text(random() % 60, ' ');
    std::ranges::generate(text, [&] { return static_cast<char>(random()); });
    const double room = 20 + random() % 400;
    REQUIRE(html::text_width(html::fit(text, 14, room), 14) <= room + 0.5);
    REQUIRE(html::escape(text).find_first_of("<>\"'\n\x01\xC0\xFF") == std::string::npos);
  }
  CHECK(html::shorten("größenwahn", 7) == "größ…hn");
}

}  // namespace
}  // namespace ksweep::test
