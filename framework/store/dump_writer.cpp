#include <fmt/core.h>

#include "store/anonymity.hpp"
#include "store/dump.hpp"
#include "store/dump_layout.hpp"
#include "store/schema.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Finds the rows to write. Its tables and columns are those of an empty database, so that a new
// format needs no change here, and a user's own tables stay out.
class Contents {
 public:
  Contents(const Connection& database, const std::optional<Condition>& trials)
      : database_(database), trials_(trials) {}

  const Connection& schema() const { return schema_; }

  // By key, so that a later dump of the same database only gains lines.
  Statement rows(const std::string& table) const {
    const Condition chosen = trials_.value_or(Condition{});
    const TextList key =
        schema_.texts("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", {table});
    return database_.prepare(
        fmt::format("WITH chosen AS (SELECT trial_id, campaign_id FROM results WHERE {}) "
                    "SELECT {} FROM {} WHERE {} ORDER BY {}",
                    chosen.sql, join(dump::columns_of(schema_, table), ", "), table,
                    trials_ ? condition(table) : "1", key.empty() ? "rowid" : join(key, ", ")),
        chosen.values);
  }

 private:
  // A row is wanted if all that it refers to are.
  std::string condition(const std::string& table) const {
    if (table == "trial" || table == "campaign") {
      return fmt::format("id IN (SELECT {}_id FROM chosen)", table);
    }
    std::string sql = "1";
    Statement reference =
        schema_.prepare(R"(SELECT "from", "table" FROM pragma_foreign_key_list(?))", {table});
    while (reference.step()) {
      sql += fmt::format(" AND {} IN (SELECT key FROM {} WHERE {})", reference.text(0),
                         reference.text(1), condition(reference.text(1)));
    }
    return sql;
  }

  const Connection& database_;
  const std::optional<Condition>& trials_;
  Connection schema_ = dump::empty_database(database_.path(), migrations().size());
};

// From every row, so that a host has one alias in all the dumps of a database.
Anonymizer study_names(const Connection& database) {
  const std::optional<Condition> everything;
  const Contents contents(database, everything);
  Anonymizer anonymizer(database);
  for (const std::string& table : dump::tables_of(contents.schema())) {
    Statement rows = contents.rows(table);
    for (const TextList columns = rows.column_names(); rows.step();) {
      anonymizer.learn(columns, rows.row());
    }
  }
  return anonymizer;
}

class Writer {
 public:
  explicit Writer(std::FILE* out) : out_(out) {}

  void write_line(const std::string& line) {
    checksum_.add(line);
    std::fputs((line + "\n").c_str(), out_);
  }

  void write_rows(Statement rows, const std::optional<Anonymizer>& anonymizer) {
    const TextList columns = rows.column_names();
    TextList above(columns.size());
    while (std::ferror(out_) == 0 && rows.step()) {
      Row row = rows.row();
      if (anonymizer) anonymizer->apply(columns, row);
      TextList cells;
      for (std::size_t i = 0; i < row.size(); ++i) {
        std::string cell = dump::encode(row[i]);
        // The first cell says whose row it is, and a short one is easier to read than a mark.
        const bool repeats = i > 0 && cell.size() > 3 && cell == above[i];
        cells.emplace_back(repeats ? dump::as_above : std::string_view(cell));
        above[i] = std::move(cell);
      }
      write_line(join(cells, "\t"));
    }
  }

  void finish() { write_line(std::string(dump::last_line) + checksum_.digest()); }

 private:
  std::FILE* out_;
  dump::Checksum checksum_;
};

}  // namespace

void write_dump(std::FILE* out, const Connection& database, const DumpRequest& request) {
  const Contents contents(database, request.trials);
  database.execute("BEGIN");  // one snapshot, even if a campaign is still writing to it
  std::optional<Anonymizer> anonymizer;
  if (request.anonymous) anonymizer = study_names(database);
  Writer writer(out);
  writer.write_line(fmt::format("{}{}", dump::first_line, migrations().size()));
  for (const std::string& table : dump::tables_of(contents.schema())) {
    writer.write_line(dump::heading(contents.schema(), table));
    writer.write_rows(contents.rows(table), anonymizer);
  }
  writer.finish();
  database.execute("COMMIT");
}

}  // namespace ksweep
