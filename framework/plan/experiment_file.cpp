#include "plan/experiment_file.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/numbers.hpp"
#include "plan/kernel_file.hpp"
#include "plan/source_text.hpp"
#include "plan/toml_axes.hpp"

namespace ksweep {
namespace {

template <class Settings>
void read_settings(const toml::table& file, const char* name, Settings& settings) {
  const toml::node* node = file.get(name);
  if (node == nullptr) return;
  const std::string example = fmt::format("[{}]", name);
  for (const auto& [key, value] : table_of(*node, name, example.c_str())) {
    const Written written = read_scalar(value, std::string(key.str()));
    set(settings, std::string(key.str()), written.value, written.line);
  }
}

Expectation read_expectation(const std::string& name, const toml::node& node) {
  const toml::table* table = node.as_table();
  if (table == nullptr) return {name, read_scalar(node, "expect." + name).value};
  require_known_keys(*table, "in expect." + name, {"value", "within"});
  const auto number = [&](const char* key) {
    const toml::node* given = table->get(key);
    return given != nullptr ? to_real(read_scalar(*given, key).value) : std::nullopt;
  };
  if (!number("value") || number("within").value_or(-1) < 0) {
    throw InputError(line_of(node), "write a tolerance as { value = 3.14, within = 0.01 }");
  }
  return {name, *number("value"), *number("within")};
}

Alias read_alias(const toml::node& node) {
  const toml::table& table = table_of(node, "as", R"({ kernel = "triangles", variant = "gms" })");
  require_known_keys(table, "in 'as'", {"kernel", "variant"});
  Alias alias{.line = line_of(node)};
  if (const toml::node* name = table.get("kernel"))
    alias.kernel = read_text(*name, "kernel").text();
  if (const toml::node* name = table.get("variant")) {
    alias.variant = read_text(*name, "variant").text();
  }
  if (alias.variant.empty()) throw InputError(alias.line, "'as' needs a variant's name");
  return alias;
}

std::vector<Axis> read_zips(const toml::node& node, AxisReader& reader) {
  const toml::array* list = node.as_array();
  if (list == nullptr) throw InputError(line_of(node), R"(write zip as [["rows", "cols"]])");
  if (list->is_homogeneous(toml::node_type::string)) return {reader.read_filled(node, "zip")};
  std::vector<Axis> zips;
  for (const toml::node& names : *list) zips.push_back(reader.read_filled(names, "zip"));
  return zips;
}

Sweep read_sweep(const toml::table& table, AxisReader& reader) {
  require_known_keys(table, "in [[sweep]]",
                     {"kernel", "variants", "devices", "block", "grid", "threads", "ranks",
                      "params", "tune", "zip", "where", "expect", "as"});
  Sweep sweep{.line = line_of(table), .kernel = {std::string()}};
  if (const toml::node* node = table.get("kernel")) sweep.kernel = read_text(*node, "kernel");
  for (Axis* axis : {&sweep.variants, &sweep.devices, &sweep.threads, &sweep.ranks, &sweep.tune}) {
    if (const toml::node* node = table.get(axis->name))
      *axis = reader.read_filled(*node, axis->name);
  }
  for (Axis* axis : {&sweep.block, &sweep.grid}) {
    if (const toml::node* node = table.get(axis->name))
      *axis = reader.read_shapes(*node, axis->name);
  }
  if (const toml::node* node = table.get("params")) {
    for (const auto& [name, values] : table_of(*node, "params", "{ n = [1000, 2000] }")) {
      sweep.params.push_back(reader.read(values, std::string(name.str())));
    }
  }
  if (const toml::node* node = table.get("zip")) sweep.zips = read_zips(*node, reader);
  if (const toml::node* node = table.get("where")) sweep.where = read_text(*node, "where");
  if (const toml::node* node = table.get("expect")) {
    sweep.expect_line = line_of(*node);
    for (const auto& [name, value] : table_of(*node, "expect", "{ count = 42 }")) {
      sweep.expected.push_back(read_expectation(std::string(name.str()), value));
    }
  }
  if (const toml::node* node = table.get("as")) sweep.alias = read_alias(*node);
  return sweep;
}

void read_into(Experiment& experiment, const std::string& text) {
  const bool is_in_comment = is_kernel_file(experiment.path);
  const toml::table file = parse_toml(is_in_comment ? experiment_in_comment(text) : text);
  require_known_keys(file, "at the top of the file", {"name", "measure", "search", "sweep"});
  if (const toml::node* name = file.get("name")) experiment.name = read_text(*name, "name").text();
  read_settings(file, "measure", experiment.measure);
  read_settings(file, "search", experiment.search);

  AxisReader reader;
  if (const toml::node* sweeps = file.get("sweep"); sweeps != nullptr && sweeps->is_array()) {
    for (const toml::node& sweep : *sweeps->as_array()) {
      experiment.sweeps.push_back(read_sweep(table_of(sweep, "sweep", "[[sweep]]"), reader));
    }
  } else if (sweeps != nullptr) {
    experiment.sweeps.push_back(read_sweep(table_of(*sweeps, "sweep", "[[sweep]]"), reader));
  }
  if (experiment.sweeps.empty()) {
    throw InputError(1, R"(the experiment is empty; add a [[sweep]] with a line kernel = "pi")");
  }
  for (Sweep& sweep : experiment.sweeps) {
    if (is_in_comment) default_to_kernel_file(sweep, experiment.path);
    if (!sweep.kernel.text().empty()) continue;
    throw InputError(sweep.line, R"(the sweep names no kernel; add one, as in kernel = "pi")");
  }
}

}  // namespace

Experiment read_experiment(const std::string& path) {
  const std::filesystem::path file = std::filesystem::absolute(path.empty() ? "." : path);
  Experiment experiment{.name = file.stem(), .path = path, .directory = file.parent_path()};
  try {
    if (path == "-") experiment.name = "experiment";
    experiment.text = read_source_text(path == "-" ? "/dev/stdin" : path);
    if (!is_script(path)) read_into(experiment, experiment.text);
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
  return experiment;
}

void read_declared(Experiment& experiment, const std::string& toml) {
  try {
    read_into(experiment, toml);
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
}

}  // namespace ksweep
