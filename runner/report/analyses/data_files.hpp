// The formats in which analyses leave numbers and structures for other programs.
#pragma once

#include <span>

#include "analysis/trajectory/trajectory.hpp"

namespace molrun {

// For Grace, and all that reads what the gmx tools write.
struct XvgHead {
  std::string title;
  std::string x_label;
  std::string y_label;
  Strings legends;  // if there are several columns of y
};

using RowVisitor = std::function<void(double x, std::span<const double> y)>;

TextSource xvg_file(XvgHead head, std::function<void(const RowVisitor&)> rows);

// A square matrix for NumPy. It has to outlive the result.
TextSource npy_file(std::span<const float> matrix, std::size_t size);

// A model for each structure, and a chain for each molecule.
std::string pdb_file(const Centres& centres);

}  // namespace molrun
