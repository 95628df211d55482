#pragma once

#include <string>
#include <vector>

#include "util/text.hpp"

namespace ml_task::sweep {

/// Text as HTML or SVG, in an element or an attribute.
std::string escape_markup(std::string_view text);

/// A line, or a dot if it has one point. Every number is finite.
struct Series {
  std::string label;
  std::string style;  ///< its CSS class
  std::vector<double> x;
  std::vector<double> y;
};

struct Chart {
  std::string title;
  Strings categories;          ///< if there are any, x counts through them
  std::vector<Series> series;  ///< later ones lie on top

  /// An axis whose values are positive and far apart is logarithmic.
  [[nodiscard]] std::string to_svg() const;
};

}  // namespace ml_task::sweep
