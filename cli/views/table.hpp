#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/style.hpp"
#include "util/text.hpp"

// Lays text out in columns.

namespace ml_task::cli {

struct Cell {
  std::string text;
  Style style = Style::Plain;
};

/// Text in columns, which line up even with wide characters such as Chinese.
class Table {
 public:
  /// If `headings` is empty, there is no heading line. To fit a width, the column with the index
  /// `flexible` is cut short. If that is not enough, columns are dropped from the right.
  explicit Table(const Strings& headings, std::optional<std::size_t> flexible = std::nullopt);

  void add_row(std::vector<Cell> cells);
  /// Adds a label and its value, with one row for each line of the value. Skips an empty value.
  void add_field(std::string label, const std::string& value, Style style = Style::Plain);
  [[nodiscard]] std::string render(Palette palette,
                                   std::optional<std::size_t> width = std::nullopt) const;

 private:
  [[nodiscard]] std::vector<std::size_t> widths_to_fit(std::size_t max_width) const;

  std::optional<std::size_t> flexible_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace ml_task::cli
