#include "cluster/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/numbers.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr double small_job_seconds = 30 * 60;

std::size_t end_of_option(const std::string& line) {
  return std::min(line.starts_with("--") ? line.find_first_of("= ") : 2, line.size());
}

// The count that ends "gpu:l40:2" or "2"; with none it is 1.
unsigned final_count(const std::string& text) {
  return std::clamp<std::int64_t>(to_integer(split(text, ':').back()).value_or(1), 0, 1 << 20);
}

unsigned count_or_zero(const std::string& text) { return text.empty() ? 0 : final_count(text); }

unsigned gpus_in_item(const std::string& item) {
  const std::string kind = split(item, ':').front();
  if (kind == "gpu" || kind == "gres/gpu") return final_count(item);
  // These are parts of one GPU.
  return kind == "shard" || kind == "mps" ? 1 : 0;
}

unsigned gpus_in_gres(const std::string& gres) {
  unsigned gpus = 0;
  for (const std::string& item : split(gres, ',')) gpus += gpus_in_item(item);
  return gpus;
}

// Empty if the option is only about GPUs.
std::string option_without_gpus(const std::string& line) {
  const std::string option = option_of_line(line);
  if (option.starts_with("gpu") || option == "gres-flags") return "";
  if (option != "gres") return line;
  TextList items = split(Resources{.extra = {line}}.value_of("gres"), ',');
  std::erase_if(items, gpus_in_item);
  return items.empty() ? "" : "--gres=" + join(items, ",");
}

}  // namespace

std::string Resources::value_of(const std::string& option) const {
  std::string value = options.contains(option) ? options.at(option) : "";
  for (const std::string& line : extra) {
    if (option_of_line(line) != option) continue;
    std::string rest = line.substr(end_of_option(line));
    std::erase_if(rest, [](char c) { return c == '=' || c == '"' || c == '\''; });
    value = split(trim(rest), ' ').front();
  }
  return value;
}

unsigned Resources::gpus_per_node() const {
  const auto per_node = [&](unsigned total) { return (total + nodes() - 1) / nodes(); };
  return std::max({gpus_in_gres(value_of("gres")), count_or_zero(value_of("gpus-per-node")),
                   count_or_zero(value_of("gpus-per-socket")),
                   per_node(count_or_zero(value_of("gpus"))),
                   per_node(count_or_zero(value_of("gpus-per-task")) * tasks())});
}

unsigned Resources::nodes() const { return std::max(final_count(value_of("nodes")), 1U); }

unsigned Resources::tasks() const {
  const unsigned in_all = count_or_zero(value_of("ntasks"));
  return in_all != 0 ? in_all : nodes() * std::max(final_count(value_of("ntasks-per-node")), 1U);
}

unsigned Resources::cpus_per_task() const { return final_count(value_of("cpus-per-task")); }

bool Resources::has_line(const std::string& option) const {
  return std::ranges::count(extra, option, option_of_line) != 0;
}

bool Resources::leaves_cpus_open() const {
  return value_of("cpus-per-task").empty() && (has_line("exclusive") || has_line("cpus-per-gpu"));
}

bool Resources::counts_by_gpus() const {
  return has_line("cpus-per-gpu") || has_line("mem-per-gpu") || has_line("ntasks-per-gpu");
}

double Resources::seconds() const { return parse_slurm_time(value_of("time")).value_or(0); }

bool ends_directives(std::string_view line) {
  return !trim(line).empty() && !trim(line).starts_with('#');
}

TextList split_options(const std::string& line) {
  TextList options;
  std::size_t start = 0;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size() && (quote != '\0' || line[i] != '#'); ++i) {
    if (line[i] == '\\') {
      ++i;
    } else if (quote != '\0') {
      if (line[i] == quote) quote = '\0';
    } else if (line[i] == '"' || line[i] == '\'') {
      quote = line[i];
    } else if (line.compare(i, 2, " -") == 0 &&
               std::isdigit(static_cast<unsigned char>(line[i + 2])) == 0) {
      options.emplace_back(trim(line.substr(start, i - start)));
      start = i + 1;
    }
  }
  options.push_back(line.substr(start));
  return options;
}

std::string option_of_line(const std::string& line) {
  static const std::map<std::string, std::string> long_names{
      {"-A", "account"},    {"-a", "array"},     {"-C", "constraint"},
      {"-D", "chdir"},      {"-e", "error"},     {"-G", "gpus"},
      {"-J", "job-name"},   {"-M", "clusters"},  {"-N", "nodes"},
      {"-n", "ntasks"},     {"-o", "output"},    {"-p", "partition"},
      {"-q", "qos"},        {"-t", "time"},      {"-W", "wait"},
      {"-d", "dependency"}, {"-w", "nodelist"},  {"-c", "cpus-per-task"},
      {"-i", "input"},      {"-k", "no-kill"},   {"-m", "distribution"},
      {"-O", "overcommit"}, {"-S", "core-spec"}, {"-s", "oversubscribe"},
  };
  const std::string name = line.substr(0, end_of_option(line));
  if (name.starts_with("--")) return name.substr(2);
  return long_names.contains(name) ? long_names.at(name) : name;
}

std::string without_gpus(const std::string& script) {
  constexpr std::string_view mark = "#SBATCH ";
  TextList lines;
  bool is_heading = true;
  for (const std::string& line : split(script, '\n')) {
    is_heading = is_heading && !ends_directives(line);
    if (!is_heading || !line.starts_with(mark)) {
      lines.push_back(line);
      continue;
    }
    for (const std::string& option : split_options(std::string(trim(line.substr(mark.size()))))) {
      const std::string kept = option_without_gpus(option);
      if (!kept.empty()) lines.push_back(std::string(mark) + kept);
    }
  }
  return join(lines, "\n");
}

std::optional<double> parse_slurm_time(const std::string& text) {
  if (text == "UNLIMITED" || text == "INFINITE" || text == "infinite") return 0;
  const TextList halves = split(text, '-');
  TextList fields = split(halves.back(), ':');
  if (halves.size() > 2 || fields.size() > 3) return std::nullopt;
  if (halves.size() == 1 && fields.size() < 3) fields.insert(fields.begin(), "0");
  fields.insert(fields.begin(), halves.size() == 2 ? halves.front() : "0");
  fields.resize(4, "0");
  double seconds = 0;
  for (std::size_t i = 0; const double unit : {86400, 3600, 60, 1}) {
    const std::string& field = fields[i++];
    if (field.empty() || field.size() > 8 ||
        field.find_first_not_of("0123456789") != std::string::npos) {
      return std::nullopt;
    }
    seconds += unit * std::stod(field);
  }
  return std::ceil(seconds / 60) * 60;  // as Slurm does
}

std::string to_slurm_time(double seconds) {
  const auto minutes = static_cast<std::int64_t>(std::ceil(seconds / 60));
  return fmt::format("{:02}:{:02}:00", minutes / 60, minutes % 60);
}

Resources small_job_beside(const Resources& large) {
  static const std::set<std::string> inherited{
      "partition", "account", "qos",     "reservation", "constraint", "wckey",
      "comment",   "export",  "exclude", "mail-type",   "mail-user",  "nice"};
  Resources small = large;
  std::erase_if(small.options, [](const auto& entry) { return !inherited.contains(entry.first); });
  std::erase_if(small.extra,
                [](const std::string& line) { return !inherited.contains(option_of_line(line)); });
  // What the profile leaves to the site's defaults, the site may not allow to be set.
  for (const char* memory : {"mem", "mem-per-cpu"}) {
    if (!large.value_of(memory).empty()) small.options[memory] = "2G";
  }
  if (large.seconds() > 0) {
    small.options["time"] = to_slurm_time(std::min(large.seconds(), small_job_seconds));
  }
  return small;
}

}  // namespace ksweep
