// Which residues of two sets of atoms touch.
#pragma once

#include "analysis/trajectory/measure.hpp"
#include "analysis/trajectory/occupancy.hpp"
#include "analysis/trajectory/residues.hpp"

namespace molrun::analysis {

// Finds the contacts between two sets of atoms frame by frame, and counts them by residue.
class ResidueContacts {
 public:
  // The sets of a frame are parts of these two.
  ResidueContacts(const MeasureContext& context, const AtomList& first, const AtomList& second, float cutoff);

  // Adds each pair of residues that touch to `sightings`, and returns how many pairs of atoms do. An atom
  // that is in both sets does not touch itself.
  std::size_t find(const FramePositions& frame, const AtomList& first, const AtomList& second,
                   std::vector<Occupancy::Sighting>& sightings) const;

  void count(std::vector<Occupancy::Sighting>& sightings) { occupancy_.add(sightings); }

  // Adds NAME.csv with all pairs, and the most frequent to the section's table.
  void report(MeasureResults& results, const std::string& name, const FramesRead& frames) const;

 private:
  Residues residues_;
  float cutoff_;
  Kernels& kernels_;
  Occupancy occupancy_;
};

}  // namespace molrun::analysis
