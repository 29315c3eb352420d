// The walk-throughs, followed as a reader would: their files are saved and their commands are run.
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/replace.hpp"
#include "support/session.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

namespace fs = std::filesystem;

// NAME, if the text ends in "`NAME`:".
std::string file_announced_by(std::string_view text) {
  if (!text.ends_with("`:")) return "";
  text.remove_suffix(2);
  return std::string(text.substr(text.rfind('`') + 1));
}

bool can_run_here(const std::string& line) {
  if (line.ends_with("# needs a GPU")) return has_gpu();
  return !line.ends_with("# needs CUDA") || KSWEEP_HAVE_CUDA != 0;
}

struct Reader : Session {
  Reader() { fs::create_directory_symlink(build_directory(), path("build")); }

  // Returns what the commands print.
  std::string follow(const std::string& page) const {
    std::string printed;
    std::string before;
    const TextList lines = split(read_file(fs::path(KSWEEP_SOURCE) / "docs" / page), '\n');
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      if (!line->starts_with("```")) {
        if (!line->empty()) before = *line;
        continue;
      }
      const auto end = std::find(line + 1, lines.end(), "```");
      REQUIRE(end != lines.end());
      TextList block(line + 1, end);
      if (const std::string name = file_announced_by(before); !name.empty()) {
        write(name, join(block, "\n") + '\n');
      } else {
        REQUIRE(*line == "```sh");
        std::erase_if(block, [](const std::string& command) { return !can_run_here(command); });
        printed += shell(join(block, "\n"));
      }
      line = end;
    }
    return printed;
  }

  std::string shell(const std::string& commands) const {
    const Finished finished = Process({"HOME=" + root().string(), "KSWEEP_DB=" + database(),
                                       "KSWEEP_PLUGIN_PATH=", "KSWEEP_LOCK_DIR=" + root().string(),
                                       "XDG_CACHE_HOME=" + path("cache"), "sh", "-ec",
                                       "PATH=$HOME/build/bin:$0:$PATH\n" + commands,
                                       fs::path(KSWEEP_CMAKE).parent_path()},
                                      root())
                                  .wait();
    INFO(commands << '\n' << finished.out << finished.err);
    REQUIRE(finished.status == 0);
    return finished.out;
  }
};

TEST_CASE_METHOD(Reader, "the walk-through for tuning a kernel") {
  SKIP_UNLESS(KSWEEP_SANITIZED == 0, "the new plugin would be built without the sanitizers");
  const std::string printed = follow("tune-a-kernel.md");
  if (KSWEEP_HAVE_CUDA != 0) CHECK_THAT(printed, contains("ITEMS=4"));
  if (has_gpu()) CHECK_THAT(printed, contains("-DITEMS="));
  CHECK(column("SELECT DISTINCT status FROM results WHERE kernel = 'mine'") == TextList{"ok"});
  CHECK_THAT(read_file(path("mine.html")), contains("openmp"));
}

TEST_CASE_METHOD(Reader, "the walk-through for the graph study") {
  SKIP_UNLESS(find_program("rsvg-convert"), "librsvg is not installed");
  std::string study = read_file(fs::path(KSWEEP_SOURCE) / "experiments/gms-study.toml");
  for (const char* graph : {"kron:11", "kron:14", "kron:19"}) {
    study = replace_all(study, graph, "kron:7");
  }
  write("experiments/gms-study.toml", study);
  // Stand-ins, which print records in the form of GMS's.
  for (const auto& [name, record] :
       {std::pair{"triangle_count", "@@@ 0.5 tc-total-par-RoaringGraph"},
        {"k_clique_list_danisch_node_parallel", "@@@ 0.1 0.5 0 pass 0.5 0 np kclisting id"},
        {"maximal_clique_enum_bron_kerbosch",
         "@@@ 0.5 0.1 BK-GMS-ADG\nThe Number of maximal clique counted: 99315"}}) {
    fs::permissions(write(std::string("gms/build/bin/") + name,
                          std::string("#!/bin/sh\necho '") + record + "'\n"),
                    fs::perms::owner_all);
  }

  follow("graph-study.md");
  CHECK(column("SELECT kernel || ' ' || count(DISTINCT question_id) FROM results "
               "WHERE variant IN ('gms', 'openmp') GROUP BY kernel HAVING count(DISTINCT variant) "
               "= 2") == TextList{"cliques 1", "maximal_cliques 1", "triangles 1"});
  if (has_gpu()) CHECK(number("SELECT count(DISTINCT block_asked) FROM results") >= 4);
  CHECK(read_file(path("study.pdf")).starts_with("%PDF-"));
  CHECK_THAT(read_file(path("ranking.tex")), contains("\\begin{tabular}") && contains("gms"));
  CHECK_THAT(read_file(path("ranking.md")), contains("| gms"));
  CHECK(read_file(path("study.dump")).starts_with("ksweep dump"));
  CHECK(!fs::is_empty(path("answers")));
}

// gate_test.cpp runs the same job on a program whose time it controls.
TEST_CASE_METHOD(Reader, "the walk-through for regressions in CI") {
  const std::string printed = follow("regressions-in-ci.md");
  CHECK_THAT(printed, contains("\npassed\n") || contains("exit status 1"));
  CHECK(read_file(path("baseline.dump")).starts_with("ksweep dump"));
}

}  // namespace
}  // namespace ksweep::test
