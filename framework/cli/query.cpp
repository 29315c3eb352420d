#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "store/database.hpp"
#include "store/user_query.hpp"

namespace ksweep {
namespace {

constexpr std::size_t longest_query = 1 << 20;

std::string read_sql(const std::string& path) {
  const bool is_input = path == "-";
  const std::string name = is_input ? "standard input" : path;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      is_input ? nullptr : std::fopen(path.c_str(), "re"), std::fclose);
  std::FILE* const file = is_input ? stdin : opened.get();
  std::string sql(longest_query + 1, '\0');
  if (file != nullptr) sql.resize(std::fread(sql.data(), 1, sql.size(), file));
  if (file == nullptr || std::ferror(file) != 0) {
    throw UsageError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  }
  if (sql.size() > longest_query || sql.find('\0') != std::string::npos) {
    throw UsageError(fmt::format("{} is not a query; give UTF-8 text of at most 1 MiB", name));
  }
  return sql;
}

std::string chosen_sql(const Arguments& arguments) {
  const std::optional<std::string> file = arguments.one("file");
  if (file && !arguments.operands.empty()) throw UsageError("give either SQL or --file, not both");
  if (file) return read_sql(*file);
  if (arguments.operands.empty()) {
    if (isatty(STDIN_FILENO) == 0) return read_sql("-");
    throw UsageError("give the SQL as an argument, with --file, or on standard input");
  }
  const std::string& operand = arguments.operands[0];
  const bool is_file = operand.ends_with(".sql") && access(operand.c_str(), F_OK) == 0;
  return operand == "-" || is_file ? read_sql(operand) : operand;
}

// A version such as 1.10 is text, and so is an id such as 007 or 123456e1.
template <class Number>
bool is_meant_as(const std::string& text, Number number) {
  constexpr std::size_t shortest_id = 8;
  const bool is_id = text.size() >= shortest_id && text.find_first_of(".-+^_") == std::string::npos;
  return fmt::format("{}", number) == text ||
         (!is_id && text.find_first_of("eE^_") != std::string::npos);
}

std::map<std::string, Cell> chosen_values(const Arguments& arguments) {
  std::map<std::string, Cell> values;
  for (const std::string& setting : arguments.all("set")) {
    const auto [name, text] = name_and_value("set", setting);
    Cell& value = values[name] = text;
    if (const auto real = to_real(text); real && is_meant_as(text, *real)) value = *real;
    if (const auto integer = to_integer(text); integer && is_meant_as(text, *integer))
      value = *integer;
  }
  return values;
}

int query(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::string sql = chosen_sql(arguments);
  Statement rows = prepare_user_query(open_for_reading(database_path(arguments)), sql);
  bind_by_name(rows, chosen_values(arguments));
  TableWriter table(stdout, format, rows.column_names());
  table.add(rows);
  table.finish();
  return exit_ok;
}

}  // namespace

Command query_command() {
  return {.name = "query",
          .operands = "[SQL]",
          .summary =
              "Run read-only SQL over the results.\nThe views are results, best, timings, "
              "timing_parts, launches, counters, provenance and campaigns.\nBesides SQLite's "
              "aggregates there are median(X), percentile(X, 0 to 100) and geomean(X).",
          .examples = R"(ksweep query "SELECT kernel, variant, device, median_ms FROM best"
ksweep query --format csv "SELECT * FROM timings WHERE phase = 'run'"
ksweep query --file scaling.sql --set kernel=pi)",
          .options = {{"file,f", "FILE", "read the SQL from here; - is standard input"},
                      {"set", "NAME=VALUE", "the value of :NAME in the SQL", true},
                      format_option},
          .most_operands = 1,
          .run = query};
}

}  // namespace ksweep
