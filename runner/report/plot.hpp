// Drawing line plots and heat maps as SVG.
#pragma once

#include <string>

#include "analysis/plots.hpp"

namespace molrun::report {

std::string render_svg(const analysis::LinePlot& plot);
std::string render_svg(const analysis::HeatMap& map);

}  // namespace molrun::report
