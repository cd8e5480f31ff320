// How sure a prediction is of the way in which its chains meet. The definitions are those of Dunbrack's
// ipsae.py (bioRxiv 2025.02.10.637595), so that the numbers can be compared with published ones.
#pragma once

#include "analysis/fold/structure.hpp"
#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// Residues whose side atoms (see Residue::side) are within this many angstroms are in contact.
inline constexpr float contact_distance = 8;

// The scores of the interface between two chains, with the structure aligned on the first chain and the
// second scored.
struct Interface {
  std::size_t first = 0;
  std::size_t second = 0;
  std::size_t contacts = 0;
  double pdockq = 0;  // Bryant and others, Nat. Commun. 13, 1265

  // These need the PAE.
  std::optional<double> pdockq2;  // Zhu and others, Bioinformatics 39, btad424
  std::optional<double> ipsae;
  std::optional<double> lis;       // Kim and others, bioRxiv 2024.02.19.580970
  std::optional<double> pae_iptm;  // ipsae.py's ipTM_d0chn

  std::optional<double> iptm;   // the engine's own, if it gives one for each pair
  std::optional<double> dockq;  // if the two chains meet in a reference
};

// Scores the interfaces from a PAE that comes row by row, so that the matrix is never in memory.
class InterfaceScorer {
 public:
  // `contacts` are residues of different chains.
  InterfaceScorer(const Structure& structure, std::span<const PointPair> contacts, double pae_cutoff);

  // The errors of all residues when the structure is aligned on this one.
  void add_pae_row(std::size_t residue, std::span<const float> row);

  // One for each ordered pair of chains.
  [[nodiscard]] std::vector<Interface> interfaces() const;

 private:
  struct PaeSums {
    double ipsae = 0;  // of the best row so far
    double iptm = 0;
    double lis_sum = 0;
    double lis_count = 0;
    double contact_sum = 0;
  };

  const Structure& structure_;
  float pae_cutoff_;
  std::vector<std::vector<std::size_t>> partners_;  // of each residue
  std::vector<PaeSums> sums_;                       // for each ordered pair of chains; empty without a PAE
};

}  // namespace molrun::analysis
