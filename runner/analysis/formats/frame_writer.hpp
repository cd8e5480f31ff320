// Writing one frame in the formats of GROMACS: XTC, TRR, gro and PDB.
#pragma once

#include <span>

#include "analysis/trajectory/topology.hpp"

namespace molrun::analysis {

// One frame that is to be written.
struct OutputFrame {
  std::size_t number = 1;
  std::int32_t step = 0;
  double time = 0;  // in ps
  Box box;
  std::span<const Vec3> positions;
};

// To a thousandth of a nanometre, as GROMACS does by default.
void append_xtc_frame(std::string& bytes, const OutputFrame& frame);
void append_trr_frame(std::string& bytes, const OutputFrame& frame);

// `atoms` has one for each position.
void append_gro_frame(std::string& text, const OutputFrame& frame, std::span<const Atom> atoms);
void append_pdb_frame(std::string& text, const OutputFrame& frame, std::span<const Atom> atoms);

// The ATOM lines alone.
void append_pdb_atoms(std::string& text, std::span<const Vec3> positions, std::span<const Atom> atoms);

}  // namespace molrun::analysis
