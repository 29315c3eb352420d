// ksweep-graph: describes and converts graphs.
#include <fmt/core.h>

#include <boost/program_options.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>
#include <vector>

#include "commands.hpp"

namespace {

namespace po = boost::program_options;

enum ExitStatus { success = 0, no_memory = 1, bad_input = 2, cannot_write = 3 };

constexpr const char* help = R"(Describes and converts graphs.

Usage:
  ksweep-graph info GRAPH [--format table|json]
  ksweep-graph convert GRAPH OUTPUT

GRAPH is a generator (kron:N, uniform:N, grid:ROWSxCOLUMNS) or a file: an edge
list, CSV, TSV, adjacency list, Matrix Market, METIS, DIMACS, KONECT, or GAP's
.sg and .wsg. The file may be packed with gzip, bzip2, xz or zstd, or lie in a
zip or tar archive.
OUTPUT ends in .sg, .wsg, .mtx, .el, .wel, .gr, .graph or .csv, and then in .gz
if you like.

Options:
  --columns S:T[:W]  a table's source, target and weight, by number from 1 or
                     by name
  --directed         keep arcs one-way
  --weighted         read the weights too; .wsg, .wel and .gr imply it
  --seed N           for generators (default 1, as in a campaign)
  -h, --help         show this text
  --version          show the version

Examples:
  ksweep-graph info email-Enron.txt.gz
  ksweep-graph info kron:20 --format json
  ksweep-graph info contacts.csv --columns 2:3
  ksweep-graph convert kron:20 kron20.sg
  ksweep-graph convert roads.gr roads.mtx --directed --weighted

Large text files are cached in $KSWEEP_GRAPH_CACHE (default
~/.cache/ksweep/graphs; or "off").
Exit status: 0 done; 1 too little memory; 2 bad usage or input; 3 the output
cannot be written.
)";

uint64_t parse_seed(const std::string& text) {
  uint64_t seed = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, seed);
  if (error != std::errc() || stop != end) throw po::error("--seed takes a whole number from 0 up");
  return seed;
}

void dispatch(const std::vector<std::string>& words, const ksweep::graph::LoadOptions& options,
              const std::string& format) {
  if (words.empty()) throw po::error("name a command: info or convert");
  if (words[0] == "info") {
    if (words.size() != 2) throw po::error("info takes one graph");
    if (!format.empty() && format != "table" && format != "json") {
      throw po::error("--format is table or json");
    }
    ksweep::graph::print_info(words[1], options, format == "json");
  } else if (words[0] == "convert") {
    if (words.size() != 3) throw po::error("convert takes a graph and an output file");
    if (!format.empty()) throw po::error("convert takes its format from the output's name");
    ksweep::graph::convert(words[1], options, words[2]);
  } else {
    throw po::error(
        fmt::format("unknown command '{}'; the commands are info and convert", words[0]));
  }
}

void run(int argc, char** argv) {
  ksweep::graph::LoadOptions options;
  std::vector<std::string> words;
  std::string format;
  std::string seed = std::to_string(options.seed);
  po::options_description known;
  auto add = known.add_options();
  add("help,h", "");
  add("version", "");
  add("columns", po::value(&options.columns));
  add("directed", po::bool_switch(&options.directed));
  add("weighted", po::bool_switch(&options.weighted));
  add("seed", po::value(&seed));
  add("format", po::value(&format));
  add("word", po::value(&words));
  po::positional_options_description positional;
  positional.add("word", -1);
  po::variables_map given;
  po::store(po::command_line_parser(argc, argv).options(known).positional(positional).run(), given);
  po::notify(given);

  if (given.contains("help")) {
    fmt::print("{}", help);
  } else if (given.contains("version")) {
    fmt::print("ksweep-graph {}\n", KSWEEP_VERSION);
  } else {
    options.seed = parse_seed(seed);
    dispatch(words, options, format);
  }
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the standard output");
  }
}

int complain(ExitStatus status, const char* message, const char* hint = "") {
  std::fprintf(stderr, "ksweep-graph: %s%s\n", message, hint);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error with a message
  try {
    run(argc, argv);
    return success;
  } catch (const po::error& error) {
    return complain(bad_input, error.what(), " (see ksweep-graph --help)");
  } catch (const std::bad_alloc& error) {
    return complain(no_memory, error.what());
  } catch (const std::system_error& error) {
    return complain(cannot_write, error.what());
  } catch (const std::exception& error) {
    return complain(bad_input, error.what());
  }
}
