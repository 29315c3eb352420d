// Reports and charts as headless Chromium lays them out. It opens local files and nothing else.
#include "invented.hpp"
#include "reports.hpp"

namespace ksweep::test {
namespace {

bool has_chromium() { return has_program("chromium"); }

// What the inspector or the explorer finds in the files, which are relative to the session's
// folder.
std::string inspect(const Session& session, const TextList& files,
                    const std::string& reader = "inspector.html") {
  std::string address =
      "file://" + session.write(reader, read_file(build_directory() / "tests" / reader)) + "?";
  for (const std::string& file : files) address += "&file=" + file;
  // Its sandbox cannot start as root or in most containers.
  const Finished browser =
      Process({"HOME=" + session.path("home"), "DBUS_SESSION_BUS_ADDRESS=disabled:",
               "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "chromium", "--headless", "--no-sandbox",
               "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
               "--disable-component-update", "--disable-sync", "--disable-extensions",
               "--no-first-run", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
               "--allow-file-access-from-files", "--user-data-dir=" + session.path("profile"),
               "--dump-dom", address})
          .wait();
  INFO(browser.err);
  REQUIRE(browser.status == 0);
  const std::size_t start = browser.out.find("<pre");
  REQUIRE(start != std::string::npos);
  return browser.out.substr(start, browser.out.find("</pre>") - start);
}

// More panels, variants and sizes than a chart has room for.
std::vector<InventedTrial> crowded_trials() {
  std::vector<InventedTrial> trials;
  trials.reserve(6 * 8 * 20 + 12 * 40);
  for (unsigned i = 0; i < 6 * 8 * 20; ++i) {
    trials.push_back({.block = {1 + i % 6, 1 + i / 6 % 8, 1 + i / 48}, .ms = 1 + 30.0 / (i + 1)});
  }
  for (std::int64_t i = 0; i < 12 * 40; ++i) {
    trials.push_back({.kernel = "many",
                      .variant = "variant_" + std::to_string(i % 12),
                      .question = {{"n", 1000 * (1 + i / 12)}},
                      .ms = 0.01 * (i + 1)});
  }
  return trials;
}

struct Gallery {
  Session session;
  TextList files;
  TextList expected;  // lines of the findings

  // Reports on the latest campaign.
  void add(const std::string& name, bool with_svg_files, const std::string& width = "960") {
    REQUIRE(session.ksweep({"report", "--output", name + ".html", "--svg", name, "--width", width})
                .status == 0);
    std::size_t charts = 0;
    for (const auto& file : std::filesystem::directory_iterator(session.path(name))) {
      ++charts;
      if (!with_svg_files) continue;
      files.push_back(name + "/" + file.path().filename().string());
      expected.push_back(files.back() + " has 1 charts");
    }
    REQUIRE(charts >= 5);
    files.push_back(name + ".html");
    expected.push_back(files.back() + " has " + std::to_string(charts) + " charts");
    expected.push_back(files.back() + " on a phone has " + std::to_string(charts) + " charts");
  }

  std::string check() const {
    const std::string findings = inspect(session, files);
    CHECK_THAT(findings, !contains("PROBLEM"));
    for (const std::string& line : expected) CHECK_THAT(findings, contains(line));
    return findings;
  }
};

TEST_CASE(
    "in a browser, no label of 5 trials or of 5,000 overlaps or is cut off, on a desk or a phone") {
  SKIP_UNLESS(has_chromium(), "chromium is not installed");
  Gallery gallery;
  for (int day = 1; day <= 6; ++day) {
    std::vector<InventedTrial> trials = five_trials();
    for (InventedTrial& trial : trials) trial.ms *= day > 3 ? 1.5 : 1;
    store_campaign(gallery.session.database(), trials, day);
  }
  gallery.add("small", true);
  store_campaign(gallery.session.database(), five_thousand_trials(), 7);
  gallery.add("large", false);
  store_campaign(gallery.session.database(), crowded_trials(), 8);
  gallery.add("crowded", false);
  store_campaign(gallery.session.database(), charged_trials(), 9);
  gallery.add("charged", false);
  store_campaign(gallery.session.database(), tuned_trials(), 10);
  gallery.add("tuned", false, "760");
  gallery.add("narrowest", false, "320");
  gallery.check();
}

TEST_CASE("in a browser, awkward names stay text and every SVG file is well-formed") {
  SKIP_UNLESS(has_chromium(), "chromium is not installed");
  Gallery gallery;
  for (int day = 1; const std::string& name : awkward_names()) {
    store_campaign(gallery.session.database(), trials_named(name), day, name);
    gallery.add("names" + std::to_string(day), day <= 2);
    ++day;
  }
  const std::string findings = gallery.check();
  CHECK_THAT(findings, contains("the title &lt;/title&gt;&lt;/text&gt;"));
  CHECK_THAT(findings, contains("the title ../../größe/Ж/🚀"));
}

TEST_CASE(
    "in a browser, 100,000 trials are sorted and filtered, and all are there without scripts") {
  SKIP_UNLESS(has_chromium(), "chromium is not installed");
  SKIP_UNLESS(KSWEEP_SANITIZED == 0, "so many trials are too slow under the sanitizers");
  const Session session;
  const std::string markup = R"(</noscript><td>&lt;<img src=x>"')";
  store_campaign(session.database(), {{.tuned = {{"i", std::int64_t{0}}}, .samples = 1}});
  // Trial i takes 1 + i * 7919 % 100000 microseconds, so each of these times occurs once.
  session.query(R"sql(CREATE TEMP TABLE many AS
      WITH RECURSIVE series(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM series WHERE i < 99999)
      SELECT trial.*, i FROM trial, series;
    UPDATE many SET key = i + 1, id = printf('%08x', i), slot = i, params = json_set(params, '$.i', i),
      (median_ms, ci_low_ms, ci_high_ms) = (SELECT ms, ms, ms FROM (SELECT (1 + i * 7919 % 100000) / 1e3 AS ms)),
      variant = iif(i % 10 = 3, 'odd one', 'usual'),
      message = iif(i = 77777, ')sql" +
                join(split(markup, '\''), "''") + R"sql(', NULL);
    ALTER TABLE many DROP COLUMN i;
    DELETE FROM trial;
    INSERT INTO trial SELECT * FROM many)sql");
  REQUIRE(session.ksweep({"report", "--output", "many.html"}).status == 0);
  CHECK(fs::file_size(session.path("many.html")) < 20'000'000);
  check_shows(inspect(session, {"many.html"}, "explorer.html"),
              {"at first: 1 to 50 of 100000 trials; i = 0, 17679\n",
               "next: 51 to 100 of 100000 trials; i = 83950, 1629\n",
               "by i: 1 to 50 of 100000 trials; i = 0, 1\n",
               "by i, falling: 1 to 50 of 100000 trials; i = 99999, 99998\n",
               "variant odd: 1 to 50 of 10000 that match, among 100000 trials; i = 99993, 99983\n",
               "and i from 20 to 100: 1 to 8 of 8 that match, among 100000 trials; i = 93, 83\n",
               "time under 0.0025: 1 to 2 of 2 that match, among 100000 trials; i = 17679, 0\n",
               "nothing: None that match",
               "search: 1 to 1 of 1 that match, among 100000 trials; i = 77777\n",
               "message: &lt;/noscript&gt;&lt;td&gt;&amp;lt;&lt;img src=x&gt;\"'\n",
               "with scripts: 0 images\n", "without scripts: 100000 rows, 0 images, 0 inputs\n"});
}

TEST_CASE("the browser's inspection finds what it looks for") {
  SKIP_UNLESS(has_chromium(), "chromium is not installed");
  const Session session;
  session.write("broken.svg", R"(<svg xmlns="http://www.w3.org/2000/svg"><text>&</text></svg>)");
  session.write("crowded.html", R"(<script></script><svg width="200" height="200">
      <text x="9" y="50">one</text><text x="12" y="50">two</text><text x="190" y="90">three</text><text y="150" font-size="5">four</text>)");
  const std::string findings = inspect(session, {"broken.svg", "crowded.html"});
  for (const char* problem :
       {"not well-formed", "runs a script", "overlap: two | one", "cut off", "too small"}) {
    CHECK_THAT(findings, contains(problem));
  }
}

}  // namespace
}  // namespace ksweep::test
