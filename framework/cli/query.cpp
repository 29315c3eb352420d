#include "cli/common.hpp"
#include "core/errors.hpp"
#include "store/database.hpp"
#include "store/user_query.hpp"

namespace ksweep {
namespace {

int query(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  Statement rows =
      prepare_user_query(open_for_reading(database_path(arguments)), arguments.operands[0]);
  TableWriter table(stdout, format, rows.column_names());
  table.add(rows);
  table.finish();
  return exit_ok;
}

}  // namespace

Command query_command() {
  return {.name = "query",
          .operands = "SQL",
          .summary =
              "Run read-only SQL over the results.\nThe views are results, best, timings, "
              "timing_parts, launches, provenance and campaigns.",
          .examples = R"(ksweep query "SELECT kernel, variant, device, median_ms FROM best"
ksweep query --format csv "SELECT * FROM timings WHERE phase = 'run'")",
          .options = {format_option},
          .least_operands = 1,
          .most_operands = 1,
          .run = query};
}

}  // namespace ksweep
