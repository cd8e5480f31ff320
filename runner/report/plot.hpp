// Drawing line plots, heat maps and bar charts as SVG.
#pragma once

#include <string>

#include "analysis/plots.hpp"
#include "report/document.hpp"

namespace molrun::report {

std::string render_svg(const analysis::LinePlot& plot);
std::string render_svg(const analysis::HeatMap& map);
std::string render_svg(const std::string& title, const std::vector<Bar>& bars);

}  // namespace molrun::report
