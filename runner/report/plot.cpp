#include "report/plot.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/statistics.hpp"
#include "embedded/plot_svg.hpp"
#include "report/numbers.hpp"
#include "report/png.hpp"
#include "support/text.hpp"

namespace molrun::report {
namespace {

using Object = kainjow::mustache::object;
using List = kainjow::mustache::list;

constexpr const char* ink = "#5b6676";
constexpr const char* rule = "#dde2e9";
// Told apart with any kind of colour vision (Okabe and Ito), after the report's own blue.
constexpr std::array colours{"#2563a8", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"};
constexpr double plot_width = 480;  // two fit side by side, and one is still legible on a phone
constexpr std::size_t most_marked_points = 30;

struct Point {
  double x;
  double y;
};

struct Axis {
  analysis::Interval values;
  analysis::Interval pixels;
  double least_step = 0;  // between ticks

  [[nodiscard]] double at(double value) const {
    return pixels.low + (value - values.low) / (values.high - values.low) * (pixels.high - pixels.low);
  }

  // About six, at round numbers.
  [[nodiscard]] std::vector<double> ticks() const {
    const double rough = (values.high - values.low) / 6;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = 10 * decade;
    for (const double factor : {5, 2, 1}) step = factor * decade >= rough ? factor * decade : step;
    step = std::max(step, least_step);
    std::vector<double> ticks;
    for (double i = std::ceil(values.low / step - 1e-9);
         i * step <= values.high + step * 1e-9 && ticks.size() < 10; ++i) {
      ticks.push_back(i * step + 0.0);
    }
    return ticks;
  }
};

std::string number(double value) { return fmt::format("{:.1f}", value); }

class Canvas {
 public:
  void line(const std::vector<Point>& points, const char* colour, double weight = 1) {
    std::string text;
    for (const auto [x, y] : points) fmt::format_to(std::back_inserter(text), "{:.1f},{:.1f} ", x, y);
    lines_.emplace_back(Object{{"points", text}, {"colour", colour}, {"weight", number(weight)}});
  }

  void bar(double from, double to, double y, const char* colour) {
    bars_.emplace_back(Object{{"x", number(std::min(from, to))},
                              {"y", number(y - 6)},
                              {"width", number(std::abs(to - from))},
                              {"colour", colour}});
  }

  void label(Point at, const std::string& text, const char* anchor = "middle", int angle = 0) {
    labels_.emplace_back(Object{{"x", number(at.x)},
                                {"y", number(at.y)},
                                {"text", printable(text)},
                                {"anchor", anchor},
                                {"angle", std::to_string(angle)}});
  }

  void image(analysis::Interval x, analysis::Interval y, const std::string& png) {
    images_.emplace_back(Object{{"x", number(x.low)},
                                {"y", number(y.low)},
                                {"width", number(x.high - x.low)},
                                {"height", number(y.high - y.low)},
                                {"source", data_url("image/png", png)}});
  }

  void axes(const Axis& x, const std::string& x_label, const Axis& y, const std::string& y_label) {
    const auto [left, right] = x.pixels;
    const auto [top, bottom] = std::minmax(y.pixels.low, y.pixels.high);
    line({{left, top}, {left, bottom}, {right, bottom}}, ink);
    for (const double tick : x.ticks()) {
      line({{x.at(tick), bottom}, {x.at(tick), bottom + 4}}, ink);
      label({x.at(tick), bottom + 14}, fmt::format("{:.8g}", tick));
    }
    for (const double tick : y.ticks()) {
      line({{left - 4, y.at(tick)}, {left, y.at(tick)}}, ink);
      label({left - 7, y.at(tick)}, fmt::format("{:.8g}", tick), "end");
    }
    label({(left + right) / 2, bottom + 34}, x_label);
    label({10, (top + bottom) / 2}, y_label, "middle", -90);
  }

  [[nodiscard]] std::string render(double width, double height) const {
    return kainjow::mustache::mustache(embedded::plot_svg)
        .render(Object{{"width", number(width)},
                       {"height", number(height)},
                       {"images", images_},
                       {"bars", bars_},
                       {"lines", lines_},
                       {"labels", labels_}});
  }

 private:
  List images_;
  List bars_;
  List lines_;
  List labels_;
};

// Never empty, so that a single value has an axis too.
analysis::Interval widened(analysis::Interval range, double margin) {
  const double room = range.high - range.low > 1e-6 * std::abs(range.high)
                          ? margin * (range.high - range.low)
                          : std::max(0.05 * std::abs(range.high), 0.01);
  return {range.low >= 0 ? std::max(0.0, range.low - room) : range.low - room, range.high + room};
}

analysis::Interval range_of(const std::vector<analysis::Series>& all,
                            std::vector<double> analysis::Series::*values) {
  analysis::Interval range{HUGE_VAL, -HUGE_VAL};
  for (const analysis::Series& series : all) {
    for (const double value : series.*values) {
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
  }
  return range.low <= range.high ? range : analysis::Interval{};
}

bool has_whole_x(const analysis::LinePlot& plot) {
  return std::ranges::all_of(plot.series, [](const analysis::Series& series) {
    return std::ranges::all_of(series.x, [](double x) { return x == std::round(x); });
  });
}

// From dark blue through green to pale yellow, ever lighter, so that it also reads in grey.
std::string heat_palette() {
  constexpr std::array<std::array<double, 3>, 4> stops{
      {{16, 32, 84}, {37, 99, 168}, {110, 196, 170}, {255, 252, 224}}};
  std::string palette;
  for (std::size_t shade = 0; shade < 256; ++shade) {
    const std::size_t stop = std::min<std::size_t>(shade / 85, 2);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const double mixed = std::lerp(stops[stop][channel], stops[stop + 1][channel],
                                     static_cast<double>(shade - 85 * stop) / 85);
      palette += static_cast<char>(std::lround(mixed));
    }
  }
  return palette;
}

}  // namespace

std::string render_svg(const analysis::LinePlot& plot) {
  const Axis y{plot.y_range.value_or(widened(range_of(plot.series, &analysis::Series::y), 0.05)), {230, 10}};
  double left = 70;
  for (const double tick : y.ticks()) {
    left = std::max(left, 30 + 7.5 * static_cast<double>(fmt::formatted_size("{:.8g}", tick)));
  }
  const Axis x{widened(range_of(plot.series, &analysis::Series::x), 0),
               {left, plot_width - 24},
               has_whole_x(plot) ? 1.0 : 0.0};
  Canvas canvas;
  for (const double tick : y.ticks()) {
    canvas.line({{x.pixels.low, y.at(tick)}, {x.pixels.high, y.at(tick)}}, rule);
  }
  for (const double border : plot.borders) {
    canvas.line({{x.at(border), y.pixels.low}, {x.at(border), y.pixels.high}}, ink);
  }
  canvas.axes(x, plot.x_label, y, plot.y_label);
  const std::size_t legend_rows = plot.series.size() > 1 ? plot.series.size() : 0;
  for (std::size_t i = plot.series.size(); i-- > 0;) {  // the first ends up on top
    const analysis::Series& series = plot.series[i];
    std::vector<Point> points;
    for (std::size_t k = 0; k < series.x.size(); ++k) {
      points.push_back({x.at(series.x[k]), y.at(series.y[k])});
    }
    const char* colour = colours[i % colours.size()];
    canvas.line(points, colour, 1.5);
    if (points.size() <= most_marked_points) {
      for (const Point point : points) canvas.line({point, point}, colour, 6);
    }
    if (legend_rows == 0) continue;
    const double height = 284 + 16 * static_cast<double>(i);
    canvas.line({{70, height}, {90, height}}, colour, 2);
    canvas.label({96, height}, series.label, "start");
  }
  return canvas.render(plot_width, 278 + 16 * static_cast<double>(legend_rows));
}

std::string render_svg(const std::string& title, const std::vector<Bar>& bars) {
  constexpr std::size_t longest_label = 36;
  analysis::Interval range;
  std::size_t label_length = 0;
  for (const Bar& bar : bars) {
    range = {std::min(range.low, bar.value), std::max(range.high, bar.value)};
    label_length = std::max(label_length, std::min(width_of(bar.label), longest_label));
  }
  const double left = 14 + 6.6 * static_cast<double>(label_length);
  const Axis x{widened(range, 0), {left, plot_width - 80}};
  Canvas canvas;
  canvas.label({left, 12}, title, "start");
  double y = 18;
  for (const auto& [label, value] : bars) {
    y += 18;
    const bool is_long = width_of(label) > longest_label;
    canvas.label({left - 8, y}, is_long ? "…" + label.substr(label.size() - longest_label + 1) : label,
                 "end");
    canvas.bar(x.at(0), x.at(value), y, colours[0]);
    canvas.label({x.at(std::max(value, 0.0)) + 6, y}, for_display(value), "start");
  }
  canvas.line({{x.at(0), 26}, {x.at(0), y + 10}}, ink);
  return canvas.render(plot_width, y + 24);
}

std::string render_svg(const analysis::HeatMap& map) {
  const Axis x{widened(map.extent, 0), {60, 340}};
  const Axis y{x.values, {10, 290}};
  const std::size_t side = std::min<std::size_t>(map.size, 280);
  const std::vector<float> means = analysis::block_means(map.values, map.size, side);
  const Axis key{widened({0, map.highest.value_or(std::ranges::max(means))}, 0), {290, 10}};
  std::string shades;
  for (const double mean : means) {
    shades += static_cast<char>(static_cast<int>(std::clamp(255.5 * mean / key.values.high, 0.0, 255.0)));
  }
  const std::string palette = heat_palette();
  Canvas canvas;
  canvas.image(x.pixels, y.pixels, encode_png(shades, static_cast<std::uint32_t>(side), palette));
  for (const double border : map.borders) {
    canvas.line({{x.at(border), y.pixels.low}, {x.at(border), y.pixels.high}}, "#d55e00");
    canvas.line({{x.pixels.low, y.at(border)}, {x.pixels.high, y.at(border)}}, "#d55e00");
  }
  canvas.axes(x, map.x_label, y, map.y_label);

  std::string scale;
  for (int shade = 255; shade >= 0; --shade) scale += static_cast<char>(shade);
  canvas.image({352, 362}, y.pixels, encode_png(scale, 1, palette));
  for (const double tick : key.ticks()) {
    canvas.label({366, key.at(tick)}, fmt::format("{:.8g}", tick), "start");
  }
  canvas.label({410, 150}, map.value_label, "middle", -90);
  return canvas.render(420, 338);
}

}  // namespace molrun::report
