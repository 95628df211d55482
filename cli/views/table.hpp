#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/style.hpp"
#include "util/text.hpp"

namespace ml_task::cli {

struct Cell {
  std::string text;
  Style style = Style::Plain;
};

/// Columns that line up whatever script the text is in.
class Table {
 public:
  /// No headings, no heading line. To fit a terminal, the column `flexible` is cut, and then
  /// columns are dropped from the right.
  explicit Table(const Strings& headings, std::optional<std::size_t> flexible = std::nullopt);

  void add_row(std::vector<Cell> cells);
  /// A label and its value. A value of several lines takes several rows, and an empty one none.
  void add_field(std::string label, const std::string& value, Style style = Style::Plain);
  [[nodiscard]] std::string render(Palette palette,
                                   std::optional<std::size_t> width = std::nullopt) const;

 private:
  std::optional<std::size_t> flexible_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace ml_task::cli
