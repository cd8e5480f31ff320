// Line plots and heat maps, as SVG.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace molrun {

struct Interval {
  double low = 0;
  double high = 0;
};

struct Series {
  std::string label;  // for the legend, which only several have
  std::vector<double> x;
  std::vector<double> y;
};

struct LinePlot {
  std::string x_label;  // each with its unit
  std::string y_label;
  std::vector<Series> series;
  std::optional<Interval> y_range;  // or else what the values need
  std::vector<double> borders;      // upright lines, as between chains
};

// Of a square matrix, whose first row is at the top. A large one is shown by the means of its blocks.
struct HeatMap {
  std::string x_label;
  std::string y_label;
  std::string value_label;
  std::span<const float> values;
  std::size_t size = 0;
  Interval extent;                // of both axes, from edge to edge
  std::optional<double> highest;  // the value with the lightest colour, if not the highest shown
  std::vector<double> borders;
};

std::string render_svg(const LinePlot& plot);
std::string render_svg(const HeatMap& map);

}  // namespace molrun
