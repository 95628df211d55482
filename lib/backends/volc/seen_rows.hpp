#pragma once

#include <string>

#include "backends/volc/log_search.hpp"
#include "util/database.hpp"

namespace ml_task::volc {

/// The rows that have been returned. Past a small cache they go to a temporary file, so memory
/// stays flat however long the log is.
class SeenRows {
 public:
  SeenRows() {
    database_.run_script(
        "PRAGMA journal_mode = OFF; PRAGMA cache_size = -512; "
        "CREATE TABLE seen (time, offset, fingerprint, PRIMARY KEY (time, offset, fingerprint)) "
        "WITHOUT ROWID; BEGIN");
  }

  /// Returns false if the row was there already.
  bool add(const RowId& row) {
    database_.run(insert_, {to_unix_ms(row.time), row.offset, row.fingerprint});
    return database_.changes() > 0;
  }

  bool contains(const RowId& row) {
    return database_.integer(
               "SELECT count(*) FROM seen WHERE (time, offset, fingerprint) = (?, ?, ?)",
               {to_unix_ms(row.time), row.offset, row.fingerprint}) > 0;
  }

 private:
  Database database_{Path()};
  std::string insert_ = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)";
};

}  // namespace ml_task::volc
