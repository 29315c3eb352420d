#include "cluster/site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cluster/shell.hpp"
#include "cluster/slurm.hpp"
#include "core/numbers.hpp"
#include "plan/shard.hpp"
#include "plan/source_text.hpp"
#include "plan/toml_axes.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

// The most that sbatch's --signal takes.
constexpr double longest_save_seconds = 65535;

enum class Kind { text, count, time, memory };

struct ResourceKey {
  const char* key;
  const char* option;
  Kind kind = Kind::text;
};

constexpr ResourceKey resource_keys[] = {
    {"clusters", "clusters"},
    {"partition", "partition"},
    {"account", "account"},
    {"qos", "qos"},
    {"reservation", "reservation"},
    {"gres", "gres"},
    {"constraint", "constraint"},
    {"time", "time", Kind::time},
    {"memory", "mem", Kind::memory},
    {"mem_per_cpu", "mem-per-cpu", Kind::memory},
    {"cpus", "cpus-per-task", Kind::count},
    {"nodes", "nodes", Kind::count},
    {"tasks_per_node", "ntasks-per-node", Kind::count},
};

TextList with_resource_keys(TextList others) {
  TextList keys;
  for (const ResourceKey& resource : resource_keys) keys.emplace_back(resource.key);
  keys.emplace_back("sbatch");
  keys.insert(keys.end(), others.begin(), others.end());
  return keys;
}

// Those who know sbatch will write its names, which are too unlike ours for a guess by spelling.
void require_known(const toml::table& table, const std::string& where, const TextList& known) {
  for (const auto& [key, node] : table) {
    std::string option(key.str());
    std::ranges::replace(option, '_', '-');
    if (option.starts_with("gpu")) option = "gres";
    if (option == "ntasks") option = "ntasks-per-node";
    for (const ResourceKey& resource : resource_keys) {
      if (option != resource.option || key.str() == resource.key) continue;
      throw InputError(line_of(node), fmt::format("unknown key '{}' {}; did you mean '{}'?",
                                                  key.str(), where, resource.key));
    }
  }
  require_known_keys(table, where, known);
}

TextList read_texts(const toml::node& node, const std::string& name) {
  if (!node.is_array()) return {read_text(node, name).text()};
  TextList texts;
  for (const toml::node& item : *node.as_array()) {
    texts.push_back(read_text(item, "each item of " + name).text());
  }
  return texts;
}

// Text from a site's web pages often has no-break spaces.
std::string with_plain_spaces(std::string text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  for (std::size_t at = 0; (at = text.find(no_break, at)) != std::string::npos;) {
    text.replace(at, no_break.size(), " ");
  }
  return text;
}

std::size_t read_count(const toml::node& node, const std::string& name) {
  const std::int64_t count = to_integer(read_scalar(node, name).value).value_or(0);
  if (count >= 1 && count <= most_shards) return count;
  throw InputError(line_of(node),
                   fmt::format("{} must be a whole number from 1 to {}", name, most_shards));
}

std::string read_time(const toml::node& node) {
  if (const auto* clock = node.as_time()) {
    const toml::time time = clock->get();
    return to_slurm_time(time.hour * 3600 + time.minute * 60 + time.second);
  }
  std::string text(trim(read_scalar(node, "time").text()));
  if (text.empty() || parse_slurm_time(text)) return text;
  const double seconds = parse_duration(text).value_or(0);
  if (seconds > 0 && seconds < 1e9) return to_slurm_time(seconds);
  throw InputError(
      line_of(node),
      fmt::format(R"(time must be as "90m", "01:30:00" or "2-00:00:00", not '{}')", text));
}

std::string read_memory(const toml::node& node, const char* key) {
  std::string text = read_scalar(node, key).text();
  std::erase(text, ' ');
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = text.substr(digits);
  const bool has_known_unit = unit.find_first_of("KMGTkmgt") == 0 &&
                              (unit.size() == 1 || unit.substr(1) == "B" || unit.substr(1) == "b");
  if (text.empty() || (digits > 0 && (unit.empty() || has_known_unit))) return text;
  throw InputError(
      line_of(node),
      fmt::format(R"({} must be a whole number and K, M, G or T, as "10GB"; not '{}')", key, text));
}

void require_one_line(const std::string& text, const toml::node& node, const std::string& name) {
  if (!has_control_character(text)) return;
  throw InputError(line_of(node), fmt::format("{} holds a line break or a control character, which "
                                              "an #SBATCH line cannot; remove it",
                                              name));
}

std::string read_resource(const toml::node& node, const ResourceKey& resource) {
  if (resource.kind == Kind::count) return std::to_string(read_count(node, resource.key));
  if (resource.kind == Kind::time) return read_time(node);
  if (resource.kind == Kind::memory) return read_memory(node, resource.key);
  const std::string text = node.is_integer() ? read_scalar(node, resource.key).text()
                                             : join(read_texts(node, resource.key), ",");
  require_one_line(text, node, resource.key);
  return std::string(trim(text));
}

// Empty if the user may set the option in a line of their own.
std::string objection_to(const std::string& option) {
  for (const ResourceKey& resource : resource_keys) {
    if (option == resource.option && resource.kind != Kind::text && resource.kind != Kind::memory) {
      return fmt::format("set the key '{}' instead", resource.key);
    }
  }
  if (option == "output" || option == "error")
    return fmt::format("set the key '{}' instead", option);
  if (option == "array") return "use --shards and the key 'max_running' instead";
  if (option == "signal") return "set the key 'save_before' instead";
  if (option == "job-name" || option == "chdir" || option == "wrap" || option == "wait") {
    return "ksweep needs to decide that itself, so remove it";
  }
  return "";
}

TextList checked_options(std::string_view given, const toml::node& node) {
  constexpr std::string_view mark = "#SBATCH";
  given = trim(given);
  const std::string line(trim(given.starts_with(mark) ? given.substr(mark.size()) : given));
  require_one_line(line, node, "an item of sbatch");
  if (!line.starts_with('-')) {
    throw InputError(line_of(node),
                     fmt::format(R"(sbatch takes options, as "--mail-type=FAIL"; not '{}')", line));
  }
  TextList options = split_options(line);
  for (const std::string& option : options) {
    const std::string objection = objection_to(option_of_line(option));
    if (objection.empty()) continue;
    throw InputError(line_of(node), fmt::format("sbatch may not hold '{}'; {}", option, objection));
  }
  return options;
}

// sbatch takes only one of them, so the table's own replaces one that the job has inherited.
void keep_one_memory(const toml::table& table, const Resources& inherited, Resources& job) {
  TextList own;
  for (const char* option : {"mem", "mem-per-cpu", "mem-per-gpu"}) {
    const bool is_inherited = job.value_of(option) == inherited.value_of(option);
    if (!is_inherited && !job.value_of(option).empty()) own.emplace_back(option);
  }
  if (own.size() > 1) {
    throw InputError(line_of(table), fmt::format("Slurm takes only one of --{}; remove the other",
                                                 join(own, " and --")));
  }
  for (const char* option : {"mem", "mem-per-cpu"}) {
    if (!own.empty() && own.front() != option) job.options.erase(option);
  }
}

void read_resources(const toml::table& table, Resources& job) {
  const Resources inherited = job;
  for (const ResourceKey& resource : resource_keys) {
    const toml::node* node = table.get(resource.key);
    if (node == nullptr) continue;
    std::erase_if(job.extra,
                  [&](const std::string& line) { return option_of_line(line) == resource.option; });
    job.options[resource.option] = read_resource(*node, resource);
  }
  std::erase_if(job.options, [](const auto& entry) { return entry.second.empty(); });
  if (const toml::node* node = table.get("sbatch")) {
    for (const std::string& line : read_texts(*node, "sbatch")) {
      const TextList options = checked_options(with_plain_spaces(line), *node);
      job.extra.insert(job.extra.end(), options.begin(), options.end());
    }
  }
  keep_one_memory(table, inherited, job);
}

class SiteReader {
 public:
  SiteReader(const toml::table& file, fs::path folder) : file_(file), folder_(std::move(folder)) {}

  void read(Site& site) const {
    require_known(file_, "in the site profile",
                  with_resource_keys({"shards", "max_running", "save_before", "output", "error",
                                      "modules", "module_init", "module_purge", "setup",
                                      "environment", "launcher", "program", "container",
                                      "container_options", "binds", "always_gpu", "merge"}));
    read_jobs(site);
    site.save_seconds = save_seconds(site.shard_job.seconds());
    site.output = log_pattern("output");
    site.error = log_pattern("error");
    read_software(site);
    read_environment(site);
    site.container = text("container");
    if (site.container.find("://") == std::string::npos) site.container = path("container");
    site.container_options = texts("container_options");
    site.binds = texts("binds");
    for (std::string& bind : site.binds) bind = with_home(bind);
    // A bare name is looked for on the job's PATH.
    site.program = text("program");
    if (site.program.find('/') != std::string::npos) site.program = path("program");
  }

 private:
  std::string text(const char* key) const {
    return file_.contains(key) ? read_text(*file_.get(key), key).text() : "";
  }
  TextList texts(const char* key) const {
    return file_.contains(key) ? read_texts(*file_.get(key), key) : TextList{};
  }
  bool flag(const char* key) const {
    const toml::node* node = file_.get(key);
    if (node == nullptr) return false;
    if (node->is_boolean()) return node->as_boolean()->get();
    throw fault(key, fmt::format("{} must be true or false", key));
  }
  std::string path(const char* key) const {
    return text(key).empty() ? "" : (folder_ / with_home(text(key))).string();
  }
  InputError fault(const char* key, const std::string& message) const {
    return {line_of(*file_.get(key)), message};
  }

  void read_jobs(Site& site) const {
    read_resources(file_, site.shard_job);
    site.merge_job = small_job_beside(site.shard_job);
    if (const toml::node* node = file_.get("merge")) {
      const toml::table& table = table_of(*node, "merge", "[merge]");
      require_known(table, "in [merge]", with_resource_keys({}));
      read_resources(table, site.merge_job);
      if (site.merge_job.has_line("dependency")) {
        throw fault("merge", "the merge job depends on the shards; remove its --dependency");
      }
      if (!site.merge_job.value_of("clusters").empty()) {
        throw fault("merge", "the merge job runs on the shards' cluster; remove its clusters");
      }
    }
    site.always_gpu = flag("always_gpu");
    if (const toml::node* node = file_.get("shards")) site.shards = read_count(*node, "shards");
    if (const toml::node* node = file_.get("max_running")) {
      site.max_running = read_count(*node, "max_running");
    }
  }

  double save_seconds(double limit) const {
    if (!file_.contains("save_before")) return limit > 0 ? std::min(60.0, limit / 4) : 60;
    const double seconds = parse_duration(text("save_before")).value_or(0);
    if (seconds >= 1 && seconds <= longest_save_seconds && (limit == 0 || seconds <= limit / 2)) {
      return seconds;
    }
    throw fault("save_before", R"(save_before must be as "90s" or "5m", and at most half of time)");
  }

  // Relative to the current folder, as for sbatch.
  std::string log_pattern(const char* key) const {
    const std::string given = text(key);
    if (given.empty()) return "";
    if (given.starts_with('$')) {
      throw fault(key, fmt::format("Slurm expands no variable in '{}'; write the path out", given));
    }
    const bool is_at_home = with_home(given) != given;
    const fs::path start =
        literal_pattern(is_at_home ? with_home("~/") : fs::current_path().string());
    std::string pattern = start / given.substr(is_at_home ? 2 : 0);
    std::error_code ignored;
    if (pattern.ends_with('/') || fs::is_directory(literal_path(pattern).value_or(""), ignored)) {
      throw fault(key, fmt::format("{} names a folder; add a file's name, as in '{}'", key,
                                   (fs::path(given) / "%A_%a.out").string()));
    }
    if (pattern.find('\\') == std::string::npos) return pattern;
    throw fault(key, fmt::format("Slurm cannot write a log whose path has a backslash ({}); name "
                                 "another, or leave {} out",
                                 pattern, key));
  }

  void read_software(Site& site) const {
    site.modules = split(with_plain_spaces(join(texts("modules"), " ")), ' ');
    std::erase(site.modules, "");
    site.module_init = path("module_init");
    site.module_purge = flag("module_purge");
    site.setup = texts("setup");
  }

  void read_environment(Site& site) const {
    if (!text("launcher").empty())
      site.environment["KSWEEP_LAUNCHER"] = with_plain_spaces(text("launcher"));
    const toml::node* node = file_.get("environment");
    if (node == nullptr) return;
    for (const auto& [key, value] : table_of(*node, "environment", R"({ OMP_PLACES = "cores" })")) {
      const std::string name(key.str());
      if (!is_variable_name(name)) {
        throw InputError(line_of(value),
                         fmt::format("'{}' cannot name a variable; use letters, digits and _. If "
                                     "it is a key of the profile, move it above [environment]",
                                     name));
      }
      if (std::ranges::count(with_resource_keys({"modules", "container"}), name) != 0) {
        throw InputError(
            line_of(value),
            fmt::format("'{}' is a key of the profile; move it above [environment]", name));
      }
      if (name == "CUDA_VISIBLE_DEVICES" && site.shard_job.gpus_per_node() > 0) {
        throw InputError(line_of(value),
                         "Slurm sets CUDA_VISIBLE_DEVICES to the GPUs that it gives; remove it");
      }
      site.environment[name] = read_scalar(value, name).text();
    }
  }

  const toml::table& file_;
  fs::path folder_;
};

}  // namespace

unsigned Site::gpus() const {
  // This is for a site whose Slurm does not manage its GPUs.
  const auto chosen = environment.find("CUDA_VISIBLE_DEVICES");
  if (chosen == environment.end()) return shard_job.gpus_per_node();
  return chosen->second.empty() ? 0 : split(chosen->second, ',').size();
}

Site read_site(const std::string& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) || fs::is_directory(path, ignored)) {
    throw UsageError(fmt::format(
        "there is no site profile '{}'; copy one from share/ksweep/cluster, and edit it", path));
  }
  Site site;
  try {
    SiteReader(parse_toml(read_source_text(path)), fs::absolute(path).parent_path()).read(site);
  } catch (const InputError& error) {
    throw Experiment{.path = path}.located(error);
  }
  return site;
}

}  // namespace ksweep
