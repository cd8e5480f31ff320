// Drawing line plots and heat maps as SVG.
#pragma once

#include <string>

#include "analysis/plots.hpp"

namespace molrun {

std::string render_svg(const LinePlot& plot);
std::string render_svg(const HeatMap& map);

}  // namespace molrun
