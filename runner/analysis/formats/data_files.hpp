// Writing numbers and structures in the formats that other programs read: xvg, npy and PDB.
#pragma once

#include <span>

#include "analysis/plots.hpp"
#include "analysis/trajectory/topology.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The title and the labels of an xvg file, the format in which the gmx tools write tables.
struct XvgHeader {
  std::string title;
  std::string x_label;
  std::string y_label;
  Strings legends;  // if there are several columns of y
};

// A callback that receives one row of a table of numbers: its first column, and the others.
using RowVisitor = std::function<void(double x, std::span<const double> y)>;

// A table of numbers as a function that passes each row to a visitor, so that not all need be in memory.
using RowSource = std::function<void(const RowVisitor&)>;

TextSource xvg_file(XvgHeader header, RowSource rows);
TextSource xvg_file(XvgHeader header, Series series);

// A square matrix for NumPy. `matrix` has to outlive the result.
TextSource npy_file(std::span<const float> matrix, std::size_t size);

// Several sets of coordinates of the same molecules, such as cluster centres, to write as a PDB file.
struct Conformations {
  std::vector<Atom> atoms;
  AtomList molecules;  // for each atom, a number that it shares with the other atoms of its molecule
  std::vector<std::vector<Vec3>> positions;  // for each conformation, in nm
};

// A model for each conformation, and a chain for each molecule.
TextSource pdb_file(Conformations conformations);

}  // namespace molrun::analysis
