#include "analysis/trajectory/residues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/system.hpp"

namespace molrun::analysis {

Residues::Residues(const Topology& topology, AtomList atoms, bool pools_solvent)
    : residue_of_(topology.positions.size()) {
  std::ranges::sort(atoms);
  const std::vector<char> is_solvent = solvent_among(topology, pools_solvent ? atoms : AtomList{});
  const std::vector<Atom> described = describe_atoms(topology, atoms);
  std::map<std::string, std::uint32_t> pools;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const Atom& atom = described[i];
    auto residue = static_cast<std::uint32_t>(residues_.size());
    if (is_solvent[atoms[i]] != 0) {
      residue = pools.try_emplace(atom.residue, residue).first->second;
    } else if (i > 0 && atom.residue_index == described[i - 1].residue_index) {
      residue = residue_of_[atoms[i - 1]];
    }
    if (residue == residues_.size()) residues_.push_back({atom, is_solvent[atoms[i]] != 0});
    residue_of_[atoms[i]] = residue;
    has_several_chains_ = has_several_chains_ || (atom.chain != ' ' && atom.chain != described[0].chain);
  }
}

Strings Residues::cells(std::uint32_t residue) const {
  const auto& [atom, is_pooled] = residues_[residue];
  if (is_pooled) return {"", printable(atom.residue), "any", ""};
  return {std::string(trim({&atom.chain, 1})), printable(atom.residue), std::to_string(atom.residue_number),
          std::to_string(atom.residue_index + 1)};
}

Strings Residues::header(const std::string& prefix) {
  return {prefix + "chain", prefix + "residue", prefix + "number", prefix + "resindex"};
}

std::string Residues::label(std::uint32_t residue) const {
  const Strings parts = cells(residue);
  if (residues_[residue].is_pooled) return "any " + parts[1];
  return std::string(trim(fmt::format("{} {} {}", has_several_chains_ ? parts[0] : "", parts[1], parts[2])));
}

LinePlot Residues::plot(const std::string& y_label, std::vector<Series> series) const {
  const bool has_rising_numbers =
      std::ranges::is_sorted(residues_, {}, [](const Entry& entry) { return entry.atom.residue_number; });
  for (Series& line : series) {
    for (std::uint32_t i = 0; i < size(); ++i) line.x.push_back(has_rising_numbers ? number(i) : i + 1.0);
  }
  return {has_rising_numbers ? "Residue" : "Residue, counted through all chains", y_label, std::move(series)};
}

AtomList whole_residues(const Topology& topology, const AtomList& atoms) {
  std::vector<char> is_given(topology.positions.size());
  for (const std::uint32_t atom : atoms) is_given[atom] = 1;
  AtomList whole;
  for_each_molecule(topology, [&](const MoleculeKind& kind, std::uint32_t first) {
    for (std::uint32_t start = 0, end = 0; start < kind.atoms.size(); start = end) {
      bool is_wanted = false;
      for (; end < kind.atoms.size() && kind.atoms[end].residue_index == kind.atoms[start].residue_index;
           ++end) {
        is_wanted = is_wanted || is_given[first + end] != 0;
      }
      for (std::uint32_t i = start; is_wanted && i < end; ++i) whole.push_back(first + i);
    }
  });
  return whole;
}

}  // namespace molrun::analysis
