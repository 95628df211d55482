#include "sweep/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/json.hpp"

namespace ml_task::sweep {
namespace {

std::string csv_cell(std::string text) {
  if (!text.empty() && contains("=+-@\t\r", text.substr(0, 1)) && !parse_number(text)) {
    text.insert(0, "'");
  }
  return text.find_first_of("\",;\t\r\n") == std::string::npos && trim(text) == text
             ? text
             : '"' + replace_all(text, "\"", "\"\"") + '"';
}

std::string csv_line(Strings cells) {
  std::ranges::transform(cells, cells.begin(), csv_cell);
  return join(cells, ",") + '\n';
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
    const std::optional<double> score = sweep.score(*trial);
    const std::string exact =
        score && std::isfinite(*score) ? fmt::format("{}", *score) : metric_text(score);
    Strings cells{trial->name,
                  trial->attempt.id,
                  trial->status_word(),
                  score ? exact : "",
                  std::to_string(trial->attempt.curve.steps),
                  format_number(trial->gpu_hours())};
    for (const std::string& name : names) {
      cells.push_back(find_variable(trial->parameters, name).value_or(""));
    }
    text += csv_line(std::move(cells));
  }
  // Without the mark, Excel reads anything but ASCII in the machine's own encoding.
  return std::ranges::any_of(text, [](unsigned char byte) { return byte > 127; })
             ? "\xEF\xBB\xBF" + text
             : text;
}

}  // namespace ml_task::sweep
