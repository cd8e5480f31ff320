// The residues of some atoms, for tables.
#pragma once

#include "analysis/plots.hpp"
#include "analysis/trajectory/topology.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The residues that a set of atoms lies in, in the order of the system.
class Residues {
 public:
  // With `pools_solvent`, all solvent molecules of one name count as one residue.
  Residues(const Topology& topology, AtomList atoms, bool pools_solvent = false);

  [[nodiscard]] std::size_t size() const { return residues_.size(); }

  // These two take any of the atoms.
  [[nodiscard]] std::uint32_t of(std::uint32_t atom) const { return residue_of_[atom]; }
  [[nodiscard]] bool is_pooled(std::uint32_t atom) const { return residues_[of(atom)].is_pooled; }

  // Its chain, its name, its number, and its place in the system, which is `resindex` in a selection.
  [[nodiscard]] Strings cells(std::uint32_t residue) const;
  static Strings header(const std::string& prefix = "");

  // "LYS 13", or "B LYS 13" where there are several chains.
  [[nodiscard]] std::string label(std::uint32_t residue) const;

  [[nodiscard]] std::int32_t number(std::uint32_t residue) const {
    return residues_[residue].atom.residue_number;
  }

  // Lines that have a value for each residue, and nothing for x yet.
  [[nodiscard]] LinePlot plot(const std::string& y_label, std::vector<Series> series) const;

 private:
  // One residue, by its first atom.
  struct Entry {
    Atom atom;
    bool is_pooled = false;
  };

  std::vector<Entry> residues_;
  AtomList residue_of_;
  bool has_several_chains_ = false;
};

// All atoms of the residues that have one of these, in order.
AtomList whole_residues(const Topology& topology, const AtomList& atoms);

}  // namespace molrun::analysis
