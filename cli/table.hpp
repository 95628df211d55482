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
  /// No headings, no heading line. Only the column `flexible` is cut to fit a terminal.
  explicit Table(const Strings& headings, std::optional<std::size_t> flexible = std::nullopt);

  void add_row(std::vector<Cell> cells);
  [[nodiscard]] std::string render(Palette palette,
                                   std::optional<std::size_t> width = std::nullopt) const;

 private:
  std::optional<std::size_t> flexible_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace ml_task::cli
