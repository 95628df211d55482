#include "sweep/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/unicode.hpp"

namespace ml_task::sweep {
namespace {

// The plot's place in a picture of 480 by 300.
constexpr double left = 64;
constexpr double right = 464;
constexpr double top = 12;
constexpr double bottom = 270;

/// Returns a step of 2, 5 or 10 times a power of ten that is no shorter than `rough`.
double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  if (rough > 5 * power) {
    return power * 10;
  }
  return rough > 2 * power ? power * 5 : power * 2;
}

class Axis {
 public:
  Axis(const std::vector<Series>& series, std::vector<double> Series::* member,
       bool may_be_logarithmic) {
    for (const Series& one : series) {
      for (const double value : one.*member) {
        low_ = std::min(low_, value);
        high_ = std::max(high_, value);
      }
    }
    constexpr double wide_ratio = 50;
    is_logarithmic_ = may_be_logarithmic && low_ > 0 && high_ / low_ >= wide_ratio;
    const double margin =
        low_ < high_ ? (scaled(high_) / 20 - scaled(low_) / 20) : std::max(std::abs(low_) / 2, 0.5);
    low_ = scaled(low_) - margin;
    high_ = scaled(high_) + margin;
  }

  [[nodiscard]] double place(double value, double start, double end) const {
    return std::lerp(start, end, (scaled(value) - low_) / (high_ - low_));
  }

  /// Returns about six round values.
  [[nodiscard]] std::vector<double> ticks() const {
    constexpr int max_ticks = 12;
    const double rough = (high_ - low_) / 6;
    const double step = is_logarithmic_ ? std::ceil(rough) : round_step(rough);
    std::vector<double> values;
    for (int i = 0; i < max_ticks; ++i) {
      const double tick = (std::ceil(low_ / step) + i) * step;
      if (tick <= high_) {
        // Adding zero turns -0 into 0.
        values.push_back(is_logarithmic_ ? std::pow(10, tick) : tick + 0.0);
      }
    }
    return values;
  }

 private:
  [[nodiscard]] double scaled(double value) const {
    return is_logarithmic_ ? std::log10(value) : value;
  }

  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  bool is_logarithmic_ = false;
};

std::string x_tick(double place, const std::string& label) {
  return fmt::format(
      R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
      place, top, bottom, bottom + 18, escape_markup(label));
}

std::string y_ticks_svg(const Axis& y) {
  std::string svg;
  for (const double tick : y.ticks()) {
    const double place = y.place(tick, bottom, top);
    svg += fmt::format(
        R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{:.6g}</text>)",
        left, place, right, left - 6, place + 4, tick);
  }
  return svg;
}

std::string x_ticks_svg(const Axis& x, const Strings& categories) {
  constexpr std::size_t room_for_labels = 60;  // in characters
  constexpr std::size_t min_label_width = 3;
  constexpr std::size_t max_label_width = 12;
  std::string svg;
  if (categories.empty()) {
    for (const double tick : x.ticks()) {
      svg += x_tick(x.place(tick, left, right), fmt::format("{:.6g}", tick));
    }
    return svg;
  }
  const std::size_t width = std::min(room_for_labels / categories.size(), max_label_width);
  if (width < min_label_width) {
    return "";
  }
  for (std::size_t i = 0; i < categories.size(); ++i) {
    svg += x_tick(x.place(static_cast<double>(i), left, right), fit_width(categories[i], width));
  }
  return svg;
}

std::string series_svg(const Series& series, const Axis& x, const Axis& y) {
  std::string points;
  for (std::size_t i = 0; i < series.x.size(); ++i) {
    points += fmt::format("{:.1f},{:.1f} ", x.place(series.x[i], left, right),
                          y.place(series.y[i], bottom, top));
  }
  // A line of no length, with round ends, is a dot.
  const bool is_dot = series.x.size() == 1;
  return fmt::format(R"(<polyline class="{}{}" points="{}{}"><title>{}</title></polyline>)",
                     series.style, is_dot ? " dot" : "", points, is_dot ? points : "",
                     escape_markup(series.label));
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped = replace_all(printable(text), "&", "&amp;");
  escaped = replace_all(escaped, "<", "&lt;");
  escaped = replace_all(escaped, ">", "&gt;");
  escaped = replace_all(escaped, "\"", "&quot;");
  return replace_all(escaped, "'", "&#39;");
}

std::string Chart::to_svg() const {
  const bool has_only_dots =
      std::ranges::all_of(series, [](const Series& one) { return one.x.size() == 1; });
  const Axis x(series, &Series::x, /*may_be_logarithmic=*/categories.empty() && has_only_dots);
  const Axis y(series, &Series::y, /*may_be_logarithmic=*/true);
  std::string svg = fmt::format(R"(<svg viewBox="0 0 480 300" role="img" aria-label="{}">)",
                                escape_markup(title));
  svg += y_ticks_svg(y) + x_ticks_svg(x, categories);
  for (const Series& one : series) {
    svg += series_svg(one, x, y);
  }
  return svg + "</svg>";
}

}  // namespace ml_task::sweep
