#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "cli/common.hpp"
#include "cli/hints.hpp"
#include "core/errors.hpp"
#include "report/screen.hpp"
#include "runner/worker_process.hpp"
#include "support/replace.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace po = boost::program_options;

constexpr std::size_t help_width = 80;
constexpr std::size_t help_indent = 2;

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({"db", "PATH", "the database (else $KSWEEP_DB, else results/results.db)"});
  options.push_back({"plugin-dir", "DIR", "also look for plugins here", true});
  options.push_back({"help,h", nullptr, "show this help"});
  return options;
}

po::options_description describe(const std::vector<Option>& options) {
  po::options_description description;
  for (const Option& option : options) {
    if (option.value == nullptr) {
      description.add_options()(option.name, "");
    } else {
      description.add_options()(option.name, po::value<std::string>());
    }
  }
  return description;
}

std::string long_name(const Option& option) { return split(option.name, ',').front(); }

Arguments parse(const Command& command, const TextList& words) {
  const std::vector<Option> options = options_of(command);
  const po::options_description description = describe(options);
  Arguments arguments;
  try {
    // An abbreviation that works today would break when a later option shares its start.
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(words).options(description).style(style).run();
    for (const po::option& given : parsed.options) {
      TextList& values =
          given.position_key >= 0 ? arguments.operands : arguments.options[given.string_key];
      values.push_back(given.value.empty() ? "" : given.value.front());
    }
  } catch (const po::unknown_option& error) {
    TextList known;
    for (const Option& option : options) known.push_back(long_name(option));
    const std::string word = error.get_option_name();
    const auto place = std::ranges::find(words, word);
    const std::string next = words.end() - place > 1 ? place[1] : "";
    throw UsageError(fmt::format("{} has no option '{}'; {}", command.name,
                                 split(word, '=').front(),
                                 hint_for_option(command, known, word, next)));
  } catch (const po::error& error) {
    throw UsageError(fmt::format("{}; see `ksweep {} --help`", error.what(), command.name));
  }
  for (const Option& option : options) {
    if (option.value == nullptr || option.repeats || arguments.all(long_name(option)).size() < 2)
      continue;
    throw UsageError(fmt::format("--{} is given twice; keep one", long_name(option)));
  }
  return arguments;
}

void print_paragraphs(std::FILE* out, std::string_view text) {
  for (const std::string& paragraph : split(text, '\n'))
    fmt::print(out, "{}\n", join(wrap(paragraph, help_width), "\n"));
}

using Definitions = std::vector<std::pair<std::string, std::string>>;

void print_definitions(std::FILE* out, const char* heading, const Definitions& definitions) {
  std::size_t width = 0;
  for (const auto& [term, meaning] : definitions) width = std::max(width, term.size());
  fmt::print(out, "\n{}:\n", heading);
  for (const auto& [term, meaning] : definitions)
    print_labelled(out, fmt::format("  {:<{}}  ", term, width), meaning, help_width);
}

// As "-o, --output FILE".
std::string usage_of(const Option& option) {
  const TextList names = split(option.name, ',');
  return (names.size() > 1 ? "-" + names[1] + ", --" : "--") + names[0] +
         (option.value != nullptr ? std::string(" ") + option.value : "");
}

// The bundled files that examples name lie in the installed tree.
void print_examples(std::FILE* out, std::string examples) {
  const std::string shared = shell_word(program_directory().parent_path() / "share/ksweep");
  for (const char* folder : {"experiments/", "examples/"}) {
    examples =
        replace_all(examples, fmt::format(" {}", folder), fmt::format(" {}/{}", shared, folder));
  }
  fmt::print(out, "\nExamples:\n");
  for (const std::string& example : split(examples, '\n')) {
    for (const std::string& line : wrap_command(example, help_width - help_indent))
      fmt::print(out, "  {}\n", line);
  }
}

void print_help(const Command& command) {
  print_paragraphs(
      stdout, fmt::format("Usage: ksweep {} {}\n\n{}", command.name,
                          trim(std::string(command.operands) + " [options]"), command.summary));
  Definitions options;
  for (const Option& option : options_of(command))
    options.emplace_back(usage_of(option), option.help);
  print_definitions(stdout, "Options", options);
  print_examples(stdout, command.examples);
}

void print_overview(std::FILE* out, const std::vector<Command>& commands) {
  print_paragraphs(out,
                   "ksweep runs kernels over a matrix of settings, verifies every answer and "
                   "stores every timing.\n\nUsage: ksweep COMMAND [options]");
  Definitions headlines;
  for (const Command& command : commands)
    headlines.emplace_back(command.name, split(command.summary, '\n').front());
  print_definitions(out, "Commands", headlines);
  print_examples(out, R"(ksweep run experiments/pi.toml
ksweep run --kernel vector_add --block 256,16x16,8x8x4 --set n=1e7
ksweep query "SELECT kernel, variant, device, median_ms FROM best")");
  print_definitions(out, "Exit status",
                    {{"0", "no trial failed"},
                     {"1", "a trial failed, or a regression was found"},
                     {"2", "bad usage or input; nothing ran"},
                     {"3", "results could not be stored"},
                     {"128 + N", "interrupted by signal N"}});
  print_paragraphs(out,
                   "\n`ksweep COMMAND --help` lists a command's options, and `ksweep --version` "
                   "shows the build.");
}

// The options that all commands take may come before the command's name.
TextList::iterator find_command_name(TextList& words) {
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-')) {
    const bool takes_next = *word == "--db" || *word == "--plugin-dir";
    word += takes_next && word + 1 != words.end() ? 2 : 1;
  }
  return word;
}

}  // namespace

int dispatch(const std::vector<Command>& commands, const TextList& words) {
  TextList rest = words;
  if (!rest.empty() && rest.front() == "help") rest.front() = "--help";
  if (!rest.empty() && (rest.front() == "--version" || rest.front() == "version")) {
    fmt::print("ksweep {}\n", version_and_build());
    return exit_ok;
  }
  const auto name = find_command_name(rest);
  if (name == rest.end()) {
    const bool is_asked = !rest.empty() && (rest.back() == "--help" || rest.back() == "-h");
    print_overview(is_asked ? stdout : stderr, commands);
    return is_asked ? exit_ok : exit_usage;
  }
  const auto command = std::ranges::find(commands, *name, &Command::name);
  if (command == commands.end()) {
    TextList known;
    for (const Command& other : commands) known.emplace_back(other.name);
    const std::string hint = near_miss(*name, known).empty() ? hint_for_misplaced(*name, {}) : "";
    throw UsageError(fmt::format("unknown command '{}'; {}", *name,
                                 hint.empty() ? suggest(*name, known) : hint));
  }
  rest.erase(name);
  Arguments arguments = parse(*command, rest);
  if (arguments.has("help")) {
    print_help(*command);
    return exit_ok;
  }
  const std::size_t given = arguments.operands.size();
  if (given < command->least_operands || given > command->most_operands) {
    throw UsageError(
        fmt::format("{}; usage: ksweep {} {}",
                    given > command->most_operands
                        ? fmt::format("'{}' is one argument too many", arguments.operands.back())
                        : "an argument is missing",
                    command->name, command->operands));
  }
  arguments.whole_line = words;
  return command->run(arguments);
}

}  // namespace ksweep
