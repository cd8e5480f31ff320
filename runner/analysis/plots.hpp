// What a plot shows, apart from how it is drawn.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/geometry.hpp"

namespace molrun::analysis {

// A range of values on an axis.
struct Interval {
  double low = 0;
  double high = 0;
};

// The points of one line in a plot.
struct Series {
  std::string label;  // for the legend, which is drawn only for several lines
  std::vector<double> x;
  std::vector<double> y;
};

// The data and labels of a line plot: one or more lines over the same axes.
struct LinePlot {
  std::string x_label;  // each label includes its unit
  std::string y_label;
  std::vector<Series> series;
  std::optional<Interval> y_range;  // if empty, it is fitted to the values
  std::vector<double> borders;      // vertical lines, such as those between chains
};

// The data and labels of a heat map: a square matrix shown in colours, with its first row at the top. A large
// matrix is drawn as the means of its blocks.
struct HeatMap {
  std::string x_label;
  std::string y_label;
  std::string value_label;
  std::span<const float> values;  // row by row
  std::size_t size = 0;           // the number of rows
  Interval extent;                // of both axes, from edge to edge
  std::optional<double> highest;  // the value with the lightest colour, if not the highest shown
  std::vector<double> borders;    // lines across both axes, such as those between chains
};

// A few frames of a trajectory, to be shown in 3D.
struct Film {
  // The time of one frame in ps, and its positions in nm around the origin.
  struct Frame {
    double time = 0;
    std::vector<Vec3> positions;
  };

  std::string structure;                  // the first frame, as the text of a PDB file
  std::vector<std::size_t> ligand_atoms;  // those of its atoms that are in no polymer
  std::vector<Frame> frames;
};

}  // namespace molrun::analysis
