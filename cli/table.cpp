#include "cli/table.hpp"

#include <algorithm>
#include <numeric>

#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_cut = 12;

}  // namespace

Table::Table(const Strings& headings, std::optional<std::size_t> flexible) : flexible_(flexible) {
  std::vector<Cell> cells;
  for (const std::string& heading : headings) {
    cells.push_back({heading, Style::Bold});
  }
  if (!cells.empty()) {
    add_row(std::move(cells));
  }
}

void Table::add_row(std::vector<Cell> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i].text = replace_all(printable(cells[i].text), "\n", " ");
    widths_[i] = std::max(widths_[i], display_width(cells[i].text));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::render(Palette palette, std::optional<std::size_t> width) const {
  std::vector<std::size_t> widths = widths_;
  const std::size_t needed =
      std::accumulate(widths.begin(), widths.end(), gap * widths.size()) - gap;
  if (flexible_ && width && !rows_.empty() && needed > *width &&
      widths[*flexible_] > narrowest_cut) {
    widths[*flexible_] -= std::min(needed - *width, widths[*flexible_] - narrowest_cut);
  }
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string shown = fit_width(row[i].text, widths[i]);
      line.append(palette.paint(row[i].style, shown))
          .append(widths[i] - display_width(shown) + gap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace ml_task::cli
