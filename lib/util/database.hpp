#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "util/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace ml_task {

/// A SQLite file that only this process uses. Every call throws Error on failure.
class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::string_view text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// An empty path opens a temporary database, which is written to disk only if it grows large.
  explicit Database(Path path);

  /// Runs statements that take no values.
  void run_script(const std::string& sql);
  /// Runs one statement, with `values` for its question marks, and hands each row to `take` until
  /// that returns false.
  void run(const std::string& sql, const std::vector<Value>& values = {},
           const std::function<bool(const Row&)>& take = {});
  /// Returns the first column of the first row, or 0 if there is no row.
  std::int64_t integer(const std::string& sql, const std::vector<Value>& values = {});
  /// Returns how many rows the last statement changed.
  [[nodiscard]] int changes() const;
  /// Runs `work` in a transaction, which is rolled back if `work` throws.
  void transact(const std::function<void()>& work);

 private:
  sqlite3_stmt* prepare(const std::string& sql);
  [[noreturn]] void fail() const;

  Path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> prepared_;
};

}  // namespace ml_task
