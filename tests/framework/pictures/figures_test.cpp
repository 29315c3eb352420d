// Charts of parameters and of several campaigns, their titles, and the files that they become.
#include <algorithm>

#include "invented.hpp"
#include "reports.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("a tuning parameter gets its effect, its importance and heat maps with the others") {
  const Session session;
  store_campaign(session.database(), tuned_trials());
  check_shows(page_of(session), {"<h2>Importance", "<h2>Parameters", "<h2>Pairs", "<th>unroll"});
  const std::string importance = labels_of(session, "what-matters-most-blur-n-4096-tiled");
  check_shows(importance, {"tile explains the most",
                           "|tile|4 values · best 32|94%|worst value takes 8.00× as long|",
                           "|0%|worst value takes 1.00× as long|"});
  check_shows(importance, {"|unroll|3 values · best 4|5%|"});
  CHECK(importance.find("|order|") < importance.find("|pad|"));
  check_shows(
      labels_of(session, "time-by-tile-blur-n-4096-tiled"),
      {"Fastest: tile = 32 at 1.250 ms; the slowest takes 8.00× as long", "|8|16|32|64|tile"});
  check_shows(labels_of(session, "time-by-order-blur-n-4096-tiled"),
              {"|1.250 ms|25% occupancy · 128 registers|columns|", "|1.375 ms|"});
  check_shows(
      labels_of(session, "time-by-tile-and-unroll-blur-n-4096-tiled"),
      {"|1.25|25%|1.50|50%|2.00|100%|", "|16.0|100%|", "|–|", "Under each time: occupancy"});
}

TEST_CASE("block shapes stand beside their occupancy, and each problem beside its answer") {
  const Session session;
  store_campaign(session.database(),
                 {{.block = {32, 8, 1},
                   .outputs = {{"count", std::int64_t{5475}}},
                   .registers = 40,
                   .occupancy = 0.75},
                  {.block = {4, 4, 1}, .ms = 1.5, .registers = 40, .occupancy = 0.25},
                  {.variant = "guess",
                   .ms = 0.1,
                   .outcome = {Status::unverified},
                   .outputs = {{"count", std::int64_t{7}}}}});
  CHECK_THAT(page_of(session), contains("\"answer\">count=5475<"));
  check_shows(labels_of(session, "block-shapes-ranked-blur-n-4096-tiled"),
              {"|4x4|1.500 ms, +50%|25% occupancy · 40 registers|"});
  check_shows(labels_of(session, "time-by-block-shape-blur-n-4096-tiled"), {"|1.00|75%|1.50|25%|"});
  CHECK_THAT(session.ksweep({"show"}).out,
             contains("\n  Answer: count=5475\n") && contains("occupancy  registers"));
}

TEST_CASE("the latest campaign of each side of a plus is drawn, and repeats are told apart") {
  const Session session;
  store_campaign(session.database(), {{.variant = "stale", .ms = 99}}, 1, "before");
  const std::string before =
      store_campaign(session.database(), {{.ms = 4}, {.variant = "peer", .ms = 8}}, 2, "before");
  const std::string after = store_campaign(session.database(), {{.ms = 2}}, 3, "after");
  CHECK_THAT(page_of(session, {"before+after"}),
             contains("Campaign " + before) && contains("Campaign " + after) && !contains("stale"));
  check_shows(
      labels_of(session, "ranking-blur-n-4096"),
      {"Fastest: tiled (after), at 2.00× the speed of tiled (before)", "|peer|", "campaigns "});
  page_of(session, {"after+before,variant=tiled", "--baseline", "campaign=after"});
  CHECK_THAT(labels_of(session, "speed-up-blur-n-4096"), contains("|0.500×|") && !contains("peer"));
  CHECK_THAT(session.ksweep({"report", "before", "-o", "page.html"}).err,
             contains("latest of 2 campaigns"));
  CHECK_THAT(page_of(session, {"before", "--all"}), contains("stale") && contains("peer"));
  CHECK_THAT(
      session
          .ksweep({"show", "before+after", "--format", "markdown", "--columns",
                   "variant,campaign,speed-up"})
          .out,
      contains("| tiled | after | 4.00x |\n| tiled | before | 2.00x |\n| peer |  | 1.00x |\n"));
}

TEST_CASE("show and the report give a trial the same speed-up") {
  const Session session;
  std::vector<InventedTrial> trials = five_trials();
  trials.push_back({.variant = "openmp", .threads = 1, .ms = 150});
  store_campaign(session.database(), trials);
  for (const auto& [options, speedup] :
       std::map<Arguments, std::string>{{{}, "20.0"}, {{"--baseline", "threads=1"}, "150"}}) {
    CHECK_THAT(page_of(session, options),
               contains("<td>32x8<td><td>1<td>") && contains("<td>" + speedup + "<td>"));
    check_shows(labels_of(session, "speed-up-blur-n-4096"), {"block 32x8|" + speedup + "×|"});
    Arguments show{"show", "--format", "markdown", "--columns", "block,speed-up"};
    show.insert(show.end(), options.begin(), options.end());
    CHECK_THAT(session.ksweep(show).out, contains("| 32x8 | " + speedup + "x |"));
  }
}

TEST_CASE("whiskers are called a 95% interval only from six samples") {
  const Session session;
  for (int day = 1; const auto& [samples, words] : std::map<unsigned, std::string>{
                        {1, "timed once"}, {5, "range of samples"}, {6, "95% interval"}}) {
    std::vector<InventedTrial> trials = five_trials();
    for (InventedTrial& trial : trials) trial.samples = samples;
    store_campaign(session.database(), trials, day++);
    const std::string page = page_of(session);
    const std::string trial =
        session.ksweep({"show", session.value("SELECT id FROM trial ORDER BY key DESC")}).out;
    CHECK_THAT(page, contains(words));
    CHECK((page.find("95%") != page.npos) == (samples == 6));
    CHECK((trial.find("95%") != trial.npos) == (samples == 6));
  }
}

TEST_CASE("graphs go by their names, and titles leave out what the user did not set") {
  const Session session;
  std::vector<InventedTrial> trials;
  for (const std::string graph : {"data/roads.gr", "data/mail.txt", "kron:20"}) {
    trials.push_back({.kernel = "rank",
                      .question = {{"graph", graph},
                                   {"n", std::int64_t{1'000'000'000}},
                                   {"damping", 0.85},
                                   {"path", ""}},
                      .work = {graph == "kron:20" ? 1.6e7 : 5000, "edges"}});
  }
  store_campaign(session.database(), trials);
  CHECK_THAT(page_of(session), contains(">Samples: rank, graph = roads.gr, n = 1e9<"));
  check_shows(labels_of(session, "time-by-edges-rank-damping-0-85-n-1000000000-path"),
              {"|Time by graph: rank, n = 1e9|", "|mail.txt|5k edges|", "|roads.gr|5k edges|",
               "|kron:20|16M edges|"});
}

TEST_CASE("charts can be listed, chosen and given other titles") {
  const Session session;
  store_campaign(session.database(), five_trials());
  CHECK(split_words(session.ksweep({"report", "--list", "--chart", "shape"}).out) ==
        TextList{"time-by-block-shape-blur-n-4096-tiled", "block-shapes-ranked-blur-n-4096-tiled"});
  CHECK_THAT(page_of(session, {"--chart", "ranking", "--title", "A <b> = 1", "--chart", "speed",
                               "--title", ""}),
             contains(">A &lt;b&gt; = 1<") && !contains("Samples:"));
  CHECK(files_in(session.path("charts")).size() == 2);
  CHECK_THAT(labels_of(session, "speed-up-blur-n-4096"), !contains("blur"));
  CHECK_THAT(page_of(session, {"--title", "Mine"}),
             contains("<h1>Mine<") && contains(">Ranking: blur, n = 4096<"));
  REQUIRE(
      session.ksweep({"report", "--chart", "ranking", "--width", "480", "-o", "one.SVG"}).status ==
      0);
  CHECK_THAT(read_file(session.path("one.SVG")),
             contains("<?xml") && contains("viewBox=\"0 0 480 "));
}

TEST_CASE("a name or a title that cannot be honoured is refused") {
  Session session;
  store_campaign(session.database(), {{.outcome = {Status::crashed}}}, 1, "none");
  store_campaign(session.database(), five_trials(), 2);
  session.environment = {"PATH=" + session.path("nowhere")};
  for (const auto& [options, reason] : std::map<Arguments, std::string>{
           {{"-o", "x.docx"}, ".html, .pdf, .png or .svg"},
           {{"-o", "x.svg"}, "holds one chart, and there are 5"},
           {{"none", "-o", "x.svg"}, "no chart to draw"},
           {{"-o", "x.pdf"}, "apt install librsvg2-bin"},
           {{"--png", "x", "-o", "x.html"}, "apt install librsvg2-bin"},
           {{"--svg", "x.svg"}, "takes a folder"},
           {{"--svg", "x", "--title", "One"}, "would go on 5 charts"},
           {{"--svg", "x", "--title", "a", "--title", "b"}, "one --title for each --chart"},
           {{"--svg", "x", "--chart", "pie"}, "no chart has 'pie'"},
           {{"--svg", "x", "--width", "10"}, "320 to 4000"}}) {
    Arguments command = options;
    command.insert(command.begin(), "report");
    const Finished refused = session.ksweep(command);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, contains(reason));
  }
  CHECK(files_in(session.root()) == std::set<std::string>{"results.db"});

  session.write("x.pdf", "old");
  fs::permissions(session.write("nowhere/rsvg-convert", "#!/bin/sh\necho no fonts >&2; exit 1\n"),
                  fs::perms::owner_all);
  const Finished failed = session.ksweep({"report", "-o", "x.pdf"});
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, contains("no fonts"));
  CHECK(read_file(session.path("x.pdf")) == "old");
}

TEST_CASE("a PDF has a page of text for each chart, and a PNG twice the pixels") {
  SKIP_UNLESS(has_program("rsvg-convert") && has_program("pdftotext"),
              "librsvg or poppler is not installed");
  const Session session;
  store_campaign(session.database(), five_trials());
  const auto pages_of = [&](const std::string& name) {
    return split_words(Process({"pdftotext", session.path(name), "-"}).wait().out, "\f");
  };
  REQUIRE(session.ksweep({"report", "-o", "all.pdf"}).status == 0);
  CHECK(pages_of("all.pdf").size() == 5);
  REQUIRE(session
              .ksweep({"report", "--chart", "speed-up", "--chart", "ranking", "-o", "two.pdf",
                       "--pdf", "each", "--png", "each"})
              .status == 0);
  CHECK_THAT(pages_of("two.pdf").at(0), contains("Speed-up: blur, n = 4096"));
  CHECK_THAT(pages_of("two.pdf").at(1), contains("Ranking: blur"));
  CHECK(pages_of("each/ranking-blur-n-4096.pdf") == TextList{pages_of("two.pdf").at(1)});
  const std::string png = read_file(session.path("each/ranking-blur-n-4096.png"));
  REQUIRE(png.starts_with("\x89PNG"));
  CHECK(png.substr(18, 2) == "\x07\x80");  // 1920 wide
}

}  // namespace
}  // namespace ksweep::test
