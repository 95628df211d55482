#include "sweep/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/json.hpp"

namespace ml_task::sweep {
namespace {

std::string csv_cell(std::string text) {
  const bool starts_formula = !text.empty() && contains("=+-@\t\r", text.substr(0, 1));
  if (starts_formula && !parse_number(text)) {
    text.insert(0, "'");
  }
  const bool needs_quotes =
      text.find_first_of("\",;\t\r\n") != std::string::npos || trim(text) != text;
  return needs_quotes ? '"' + replace_all(text, "\"", "\"\"") + '"' : text;
}

std::string csv_line(Strings cells) {
  std::ranges::transform(cells, cells.begin(), csv_cell);
  return join(cells, ",") + '\n';
}

/// Returns the score with all its digits, or an empty text if there is none.
std::string exact_score_text(std::optional<double> score) {
  if (!score) {
    return "";
  }
  return std::isfinite(*score) ? fmt::format("{}", *score) : metric_text(score);
}

}  // namespace

Json results_json(const Sweep& sweep) {
  Json rows = Json::array();
  for (const Trial* const trial : sweep.ranking()) {
    const std::optional<double> score = sweep.score(*trial);
    rows.push_back({{"Trial", trial->name},
                    {"Id", trial->attempt.id},
                    {"Status", trial->status_word()},
                    {"Parameters", trial->parameters},
                    {"Metric", score && std::isfinite(*score) ? Json(*score) : Json()},
                    {"MetricText", score ? metric_text(score) : ""},
                    {"Steps", trial->attempt.curve.steps},
                    {"GpuHours", trial->gpu_hours()}});
  }
  return rows;
}

std::string results_csv(const Sweep& sweep) {
  const Strings names = sweep.parameter_names();
  Strings heading{"Trial", "Id",      "Status", sweep.metric() ? sweep.metric()->name : "Metric",
                  "Steps", "GpuHours"};
  heading.insert(heading.end(), names.begin(), names.end());
  std::string text = csv_line(heading);
  for (const Trial* const trial : sweep.ranking()) {
    Strings cells{trial->name,
                  trial->attempt.id,
                  trial->status_word(),
                  exact_score_text(sweep.score(*trial)),
                  std::to_string(trial->attempt.curve.steps),
                  format_number(trial->gpu_hours())};
    for (const std::string& name : names) {
      cells.push_back(find_variable(trial->parameters, name).value_or(""));
    }
    text += csv_line(std::move(cells));
  }
  // Without a byte order mark, Excel reads anything but ASCII in the machine's own encoding.
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; });
  return is_ascii ? text : "\xEF\xBB\xBF" + text;
}

}  // namespace ml_task::sweep
