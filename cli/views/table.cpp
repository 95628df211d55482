#include "cli/views/table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "util/shown_text.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_cut = 12;
constexpr std::size_t fewest_columns = 4;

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
  for (const std::string& line : trim(value).empty() ? Strings() : split(trim(value), '\n')) {
    add_row({{std::exchange(label, ""), Style::Bold}, {line, style}});
  }
}

std::string Table::render(Palette palette, std::optional<std::size_t> width) const {
  std::vector<std::size_t> widths = widths_;
  const auto excess = [&] {
    const std::size_t needed =
        std::accumulate(widths.begin(), widths.end(), gap * widths.size()) - gap;
    return width && !widths.empty() && needed > *width ? needed - *width : 0;
  };
  const auto slack = [&] {
    return flexible_ && *flexible_ < widths.size()
               ? widths[*flexible_] - std::min(widths[*flexible_], narrowest_cut)
               : 0;
  };
  while (excess() > slack() && widths.size() > fewest_columns) {
    widths.pop_back();
  }
  if (const std::size_t cut = std::min(excess(), slack()); cut > 0) {
    widths[*flexible_] -= cut;
  }
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
      const std::string shown = fit_width(row[i].text, widths[i]);
      line.append(palette.paint(row[i].style, shown))
          .append(widths[i] - display_width(shown) + gap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace ml_task::cli
