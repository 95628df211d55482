#include "sweep/spreadsheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "sweep/value_list.hpp"
#include "util/text.hpp"

namespace ml_task::sweep {
namespace {

constexpr const char* json_lines_hint = "; if it is meant, use JSON Lines";

/// Returns whether the word is in `words`, which has a `|` before and after each.
bool is_in_list(const std::string& word, std::string_view words) {
  return !contains(word, "|") && contains(words, '|' + word + '|');
}

bool is_formula_error(const std::string& cell) {
  const bool is_too_narrow = cell.size() > 3 && cell.find_first_not_of('#') == std::string::npos;
  return is_too_narrow || (cell.starts_with("Err:5") && parse_integer(cell.substr(4))) ||
         is_in_list(cell,
                    "|#DIV/0!|#N/A|#NAME?|#NULL!|#NUM!|#REF!|#VALUE!|#SPILL!|#CALC!|#ERROR!|");
}

/// Returns whether the cell has the form of `1,200` or `-12,345.6`.
bool has_grouped_digits(const std::string& cell) {
  const std::size_t sign = cell.starts_with('-') ? 1 : 0;
  const Strings groups = split(cell.substr(sign, cell.find('.') - sign), ',');
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const std::string& group) { return group.size() == 3; }) &&
         parse_number(replace_all(cell, ",", ""));
}

/// Returns whether the cell is a number with a currency, a percent sign, or other signs that no
/// program reads.
bool is_formatted_number(const std::string& cell) {
  std::string bare = replace_all(cell, "−", "-");
  for (const char* const sign :
       {"%", "$", "€", "£", "¥", "￥", "'", "’", " ", "\u00A0", "\u202F"}) {
    bare = replace_all(bare, sign, "");
  }
  // `32 64` is a list, and `1 200` a number.
  const bool is_list = contains(cell, " ") && parse_number(replace_all(cell, " ", "")) &&
                       !has_grouped_digits(replace_all(cell, " ", ","));
  return bare != cell && !is_list && (parse_number(bare) || has_grouped_digits(bare));
}

struct Column {
  std::size_t numbers = 0;
  std::size_t blanks = 0;
  double sum = 0;
  bool has_lists = false;  ///< a cell such as `32,32`, whose comma groups no digits
};
using Columns = std::map<std::string, Column>;

Columns columns_of(const std::vector<Point>& rows) {
  Columns columns;
  for (const Point& row : rows) {
    for (const auto& [name, cell] : row) {
      Column& column = columns[name];
      const std::optional<double> number = parse_number(cell);
      column.numbers += number ? 1 : 0;
      column.blanks += cell.empty() ? 1 : 0;
      column.sum += number.value_or(0);
      column.has_lists = column.has_lists || (contains(cell, ",") && !has_grouped_digits(cell));
    }
  }
  return columns;
}

std::optional<Oddity> check_cell(const std::string& name, const std::string& cell,
                                 const Column& column, std::size_t row_count) {
  const auto oddity = [&](bool is_mistake, const char* what, std::string hint) {
    return Oddity{0, is_mistake, fmt::format("`{}` is `{}`, {}", name, cell, what),
                  std::move(hint)};
  };
  if (is_formula_error(cell)) {
    return oddity(true, "which is a spreadsheet's error", "mend the cell, and save the file again");
  }
  if (has_grouped_digits(cell) && !column.has_lists) {
    // `128,256` may well be a list, but `1,200` and `10,000` are not.
    const bool is_number =
        contains(cell, ",0") || cell.find(',') == cell.find_first_of(decimal_digits) + 1;
    return oddity(is_number, "which looks like a number with a comma in it",
                  std::string("write the number without commas, with a point before any decimals") +
                      json_lines_hint);
  }
  if (is_formatted_number(cell) || is_full_width_number(cell) ||
      (cell.starts_with('=') && column.numbers > 0)) {
    return oddity(false, "and the program gets just that text",
                  std::string("save the column as plain numbers") + json_lines_hint);
  }
  if (cell.empty() && column.numbers > 0 && column.numbers + column.blanks == row_count) {
    return Oddity{0, false, fmt::format("`{}` is empty, and in other rows it is a number", name),
                  std::string("fill in every cell, merged ones too") + json_lines_hint};
  }
  // A word such as `auto` or `None` is a usual value among numbers, and so is a list.
  const bool is_word = is_identifier(cell) && !is_in_list(to_lower(cell), "|na|nan|");
  const bool is_alone = column.numbers > 1 && column.numbers + 1 == row_count;
  if (is_alone && !parse_number(cell) && !is_word && !column.has_lists) {
    return oddity(false, "and in every other row it is a number",
                  std::string("give a number, or remove the row") + json_lines_hint);
  }
  return std::nullopt;
}

/// How one row differs from all the others.
struct Contrast {
  bool is_called_total = false;
  bool is_called_summary = false;  ///< by a word that may also be a value, such as `mean`
  bool breaks_a_column = false;    ///< it alone is blank there, or it alone is no number
  bool has_lone_blank = false;
  std::size_t sums = 0;  ///< its numbers that are the sum of the rest of their column
  std::size_t other_numbers = 0;
};

Contrast contrast_of(const Point& row, const Columns& columns, std::size_t row_count) {
  Contrast contrast;
  for (const auto& [name, cell] : row) {
    const Column& column = columns.at(name);
    if (const std::optional<double> number = parse_number(cell)) {
      const bool is_sum = *number != 0 && column.numbers > 2 &&
                          std::abs(column.sum - 2 * *number) <= 1e-6 * std::abs(*number);
      if (is_sum) {
        ++contrast.sums;
      } else {
        ++contrast.other_numbers;
      }
      continue;
    }
    const std::string label = to_lower(replace_all(replace_all(cell, ":", ""), "：", ""));
    contrast.is_called_total |=
        is_in_list(label, "|total|totals|grand total|subtotal|合计|总计|小计|总和|汇总|");
    contrast.is_called_summary |= is_in_list(label, "|sum|average|avg|mean|求和|平均|平均值|");
    contrast.has_lone_blank |= cell.empty() && column.blanks == 1 && row_count > 1;
    contrast.breaks_a_column |=
        contrast.has_lone_blank || (column.numbers > 0 && column.numbers + 1 == row_count);
  }
  return contrast;
}

std::optional<Oddity> check_row(const std::vector<Point>& rows, std::size_t index,
                                const Columns& columns) {
  const Point& row = rows[index];
  if (row.size() > 1 &&
      std::ranges::all_of(row, [](const auto& cell) { return cell.first == cell.second; })) {
    return Oddity{index, true, "it repeats the heading", "remove the line"};
  }
  const Contrast contrast = contrast_of(row, columns, rows.size());
  const bool adds_up = contrast.sums > 0 && contrast.other_numbers == 0;
  const bool is_last = index > 0 && index + 1 == rows.size();
  const bool is_labelled_total =
      contrast.is_called_total && (contrast.breaks_a_column || contrast.sums > 0);
  const bool is_unlabelled_total = adds_up && contrast.has_lone_blank && contrast.sums > 1;
  const bool is_certain = is_labelled_total || (is_last && is_unlabelled_total);

  const bool may_be_summary = contrast.is_called_summary && (contrast.breaks_a_column || adds_up);
  const bool may_be_total = adds_up && (contrast.has_lone_blank || contrast.sums > 1);
  const bool is_likely = is_last && (contrast.is_called_total || may_be_summary || may_be_total);
  if (!is_certain && !is_likely) {
    return std::nullopt;
  }
  return Oddity{index, is_certain, "it looks like a row of totals, and not like a trial",
                std::string("remove the row") + json_lines_hint};
}

/// Keeps the first oddity, unless the next is the first mistake.
void keep_worst(std::optional<Oddity>& kept, std::optional<Oddity> next) {
  if (next && (!kept || (next->is_mistake && !kept->is_mistake))) {
    kept = std::move(next);
  }
}

}  // namespace

std::vector<Oddity> find_spreadsheet_oddities(const std::vector<Point>& rows) {
  const Columns columns = columns_of(rows);
  std::vector<Oddity> oddities;
  std::optional<Oddity> odd_row;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    keep_worst(odd_row, check_row(rows, i, columns));
  }
  if (odd_row) {
    oddities.push_back(*odd_row);
  }
  for (const auto& [name, column] : columns) {
    std::optional<Oddity> odd_cell;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::optional<Oddity> oddity = check_cell(name, rows[i].at(name), column, rows.size());
      if (oddity) {
        oddity->row = i;
      }
      keep_worst(odd_cell, std::move(oddity));
    }
    if (odd_cell) {
      oddities.push_back(*odd_cell);
    }
  }
  return oddities;
}

}  // namespace ml_task::sweep
