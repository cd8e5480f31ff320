// How alike two structures are, given their matched residues: TM-score, lDDT and RMSD.
#pragma once

#include <vector>

#include "analysis/superposition.hpp"

namespace molrun::analysis {

// The same atoms in a model and in a reference.
struct MatchedPoints {
  std::vector<Vec3> model;
  std::vector<Vec3> reference;

  // The least-squares motion of the model onto the reference, for all points or for some.
  [[nodiscard]] Fit fit() const { return fit(0, model.size()); }
  [[nodiscard]] Fit fit(std::size_t first, std::size_t count) const;

  [[nodiscard]] double rmsd_after(const Fit& fit) const;

  // The sum of the TM-score's terms, which is the score times the reference's length.
  [[nodiscard]] double tm_sum_after(const Fit& fit, double d0) const;

  // Moves the fit so many steps towards the nearest maximum of the TM-score.
  [[nodiscard]] Fit refined(Fit fit, double d0, int steps) const;
};

// The TM-score's scale of distances for a reference of this length: that of Zhang and Skolnick (Proteins 57,
// 702), or for nucleic acids alone that of RNA-align (Bioinformatics 35, 4459).
double tm_d0(std::size_t length, bool is_nucleic);

// The highest sum of any superposition, searched from the fits of fragments. `start` is a good guess, which
// makes up for the fragments of a large structure that are not tried.
double best_tm_sum(const MatchedPoints& points, double d0, const Fit& start);

// Of the distances below 15 Å in the reference, the share that the model keeps to within 0.5, 1, 2 and 4 Å,
// averaged over those four (Mariani and others, Bioinformatics 29, 2722).
double lddt_of(const MatchedPoints& points);

}  // namespace molrun::analysis
