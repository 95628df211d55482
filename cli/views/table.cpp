#include "cli/views/table.hpp"

#include <algorithm>
#include <numeric>

#include "util/shown_text.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t gap = 2;
constexpr std::size_t min_flexible_width = 12;
constexpr std::size_t min_columns = 4;

/// Returns by how much a line of these columns is wider than `max_width`.
std::size_t excess_width(const std::vector<std::size_t>& widths, std::size_t max_width) {
  const std::size_t with_gaps = std::accumulate(widths.begin(), widths.end(), gap * widths.size());
  const std::size_t allowed = max_width + gap;  // the last column has no gap after it
  return with_gaps > allowed ? with_gaps - allowed : 0;
}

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
    cells[i].text = printable_line(cells[i].text);
    widths_[i] = std::max(widths_[i], display_width(cells[i].text));
  }
  rows_.push_back(std::move(cells));
}

void Table::add_field(std::string label, const std::string& value, Style style) {
  if (trim(value).empty()) {
    return;
  }
  for (const std::string& line : split(trim(value), '\n')) {
    add_row({{label, Style::Bold}, {line, style}});
    label.clear();
  }
}

std::vector<std::size_t> Table::widths_to_fit(std::size_t max_width) const {
  std::vector<std::size_t> widths = widths_;
  const auto max_cut = [&]() -> std::size_t {
    if (!flexible_ || *flexible_ >= widths.size()) {
      return 0;
    }
    return widths[*flexible_] - std::min(widths[*flexible_], min_flexible_width);
  };
  while (excess_width(widths, max_width) > max_cut() && widths.size() > min_columns) {
    widths.pop_back();
  }
  const std::size_t cut = std::min(excess_width(widths, max_width), max_cut());
  if (cut > 0) {
    widths[*flexible_] -= cut;
  }
  return widths;
}

std::string Table::render(Palette palette, std::optional<std::size_t> width) const {
  const std::vector<std::size_t> widths = width ? widths_to_fit(*width) : widths_;
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
      const std::string shown = fit_width(row[i].text, widths[i]);
      line += palette.paint(row[i].style, shown);
      line += std::string(widths[i] - display_width(shown) + gap, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace ml_task::cli
