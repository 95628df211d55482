#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sweep/chart.hpp"
#include "sweep/results.hpp"

namespace ml_task::sweep {
namespace {

using Trials = std::vector<const Trial*>;

constexpr std::size_t most_curves = 200;

constexpr const char* page_style = R"(
:root { color-scheme: light dark; --faint: #8884; --best: #d9480f; --usual: #1c7ed6 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); gap: 1em }
figure { margin: 0 } figcaption { font-weight: 600 }
svg text { font-size: 11px; fill: currentColor } .grid { stroke: var(--faint) }
polyline { fill: none; stroke: var(--usual); stroke-width: 1.5; stroke-linecap: round; opacity: .6 }
polyline.stopped { stroke: #868e96 } polyline.best { stroke: var(--best); stroke-width: 3; opacity: 1 }
polyline.dot { stroke-width: 9 } polyline:hover { stroke: currentColor; opacity: 1 }
.scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; margin-top: 1.5em }
th, td { text-align: left; padding: .3em .7em; border-bottom: 1px solid var(--faint); font-variant-numeric: tabular-nums }
th button { all: unset; cursor: pointer; white-space: nowrap } th button:focus-visible { outline: auto }
th[aria-sort=ascending] button::after { content: " ▲" } th[aria-sort=descending] button::after { content: " ▼" }
tr.best, b { color: var(--best); font-weight: 600 }
)";

constexpr const char* page_script = R"(
const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th")];
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  headings.forEach(other => other.removeAttribute("aria-sort"));
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].map(row => {
    const text = row.cells[column].textContent;
    return { row, text, number: text === "" ? NaN : Number(text) };
  });
  rows.sort((a, b) => isNaN(a.number) - isNaN(b.number) ||
    sign * (a.number - b.number || a.text.localeCompare(b.text)));
  rows.forEach(({ row }) => body.append(row));
}));
)";

Series series_for(const Trial& trial, const Trial* best, const Sweep& sweep) {
  const char* const other =
      trial.attempt.is_stopped_early || trial.has_failed() ? "stopped" : "usual";
  return {.label = fmt::format("{}: {}", trial.name, metric_text(sweep.score(trial))),
          .style = &trial == best ? "best" : other};
}

void add_point(Series& series, double x, double y) {
  if (std::isfinite(y)) {
    series.x.push_back(x);
    series.y.push_back(y);
  }
}

std::string figure(Chart chart) {
  std::erase_if(chart.series, [](const Series& series) { return series.x.empty(); });
  std::ranges::reverse(chart.series);
  return chart.series.empty() ? ""
                              : fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n",
                                            escape_markup(chart.title), chart.to_svg());
}

std::string learning_curves(const Trials& trials, const Trial* best, const Sweep& sweep) {
  Chart chart{
      .title = sweep.metric()->name + " by step" +
               (trials.size() > most_curves ? fmt::format(", for the best {}", most_curves) : "")};
  for (std::size_t i = 0; i < std::min(trials.size(), most_curves); ++i) {
    const Curve& curve = trials[i]->attempt.curve;
    Series& series = chart.series.emplace_back(series_for(*trials[i], best, sweep));
    for (std::size_t k = 0; k < curve.kept.size() && Curve::step_of(k) < curve.steps; ++k) {
      add_point(series, static_cast<double>(Curve::step_of(k)), curve.kept[k]);
    }
    add_point(series, static_cast<double>(curve.steps), curve.last.value_or(NAN));
  }
  return figure(std::move(chart));
}

std::string against_parameter(const std::string& name, Trials trials, const Trial* best,
                              const Sweep& sweep) {
  std::erase_if(trials, [&](const Trial* trial) {
    return !trial->parameters.contains(name) || !std::isfinite(sweep.score(*trial).value_or(NAN));
  });
  const bool is_numeric = std::ranges::all_of(trials, [&](const Trial* trial) {
    return parse_number(trial->parameters.at(name)).has_value();
  });
  Chart chart{.title = fmt::format("{} by {}", sweep.metric()->name, name)};
  std::map<std::string, std::size_t> places;
  for (const Trial* const trial : trials) {
    const std::string& value = trial->parameters.at(name);
    if (!is_numeric && places.try_emplace(value, places.size()).second) {
      chart.categories.push_back(value);
    }
    add_point(chart.series.emplace_back(series_for(*trial, best, sweep)),
              is_numeric ? *parse_number(value) : static_cast<double>(places.at(value)),
              *sweep.score(*trial));
  }
  return figure(std::move(chart));
}

std::string cells(const Strings& texts, std::string_view before, std::string_view after) {
  std::string html;
  for (const std::string& text : texts) {
    html.append(before).append(escape_markup(text)).append(after);
  }
  return html;
}

std::string table(const Trials& trials, const Trial* best, const Sweep& sweep) {
  const Strings names = sweep.parameter_names();
  Strings headings{sweep.metric() ? sweep.metric()->name : "Metric"};
  headings.insert(headings.end(), names.begin(), names.end());
  headings.insert(headings.end(), {"Status", "Steps", "GPU hours", "Trial", "Id"});
  std::string html = fmt::format("<table><thead><tr>{}</tr></thead><tbody>\n",
                                 cells(headings, "<th><button>", "</button></th>"));
  for (const Trial* const trial : trials) {
    Strings row{metric_text(sweep.score(*trial))};
    for (const std::string& name : names) {
      row.push_back(find_variable(trial->parameters, name).value_or(""));
    }
    row.insert(row.end(), {trial->status_word(), std::to_string(trial->attempt.curve.steps),
                           format_number(trial->gpu_hours()), trial->name, trial->attempt.id});
    html += fmt::format("<tr{}>{}</tr>\n", trial == best ? R"( class="best")" : "",
                        cells(row, "<td>", "</td>"));
  }
  return html + "</tbody></table>";
}

}  // namespace

std::string results_page(const Sweep& sweep) {
  const Trials trials = sweep.ranking();
  const Trial* const best = sweep.best();
  std::string summary =
      fmt::format("{}, {}.", count_of(static_cast<double>(trials.size()), "trial"),
                  count_of(sweep.tally().gpu_hours, "GPU hour"));
  if (best != nullptr) {
    summary += fmt::format(
        " The {} {} is {}, from <b>{}</b>. Trials in grey were stopped or failed.",
        sweep.metric()->is_maximised ? "highest" : "lowest", escape_markup(sweep.metric()->name),
        metric_text(sweep.score(*best)), escape_markup(best->name));
  }
  std::string charts = sweep.metric() ? learning_curves(trials, best, sweep) : "";
  for (const std::string& name : sweep.metric() ? sweep.parameter_names() : Strings()) {
    charts += against_parameter(name, trials, best, sweep);
  }
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Sweep {0}</title><style>{1}</style></head>
<body><h1>Sweep {0}</h1><p>{2}</p>
<div class="charts">{3}</div>
<div class="scroll">{4}</div>
<script>{5}</script></body></html>
)",
                     escape_markup(sweep.name()), page_style, summary, charts,
                     table(trials, best, sweep), page_script);
}

}  // namespace ml_task::sweep
