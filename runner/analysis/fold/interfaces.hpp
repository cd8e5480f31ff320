// How sure a prediction is of the way in which its chains meet. The definitions are those of Dunbrack's
// ipsae.py (bioRxiv 2025.02.10.637595), so that the numbers can be compared with published ones.
#pragma once

#include "analysis/fold/structure.hpp"
#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// Residues whose side atoms (see Residue::side) are within this many angstroms are in contact.
inline constexpr float contact_distance = 8;

// The scores of the interface between two chains, with the structure aligned on the first chain and the
// second scored. The optional scores need the PAE.
struct Interface {
  std::size_t first = 0;
  std::size_t second = 0;
  std::size_t contacts = 0;
  double pdockq = 0;              // Bryant and others, Nat. Commun. 13, 1265
  std::optional<double> pdockq2;  // Zhu and others, Bioinformatics 39, btad424
  std::optional<double> ipsae;
  std::optional<double> lis;  // Kim and others, bioRxiv 2024.02.19.580970
};

// One for each ordered pair of chains. `pae` is by residue, or empty.
std::vector<Interface> score_interfaces(const Structure& structure, std::span<const PointPair> contacts,
                                        std::span<const float> pae, double pae_cutoff);

}  // namespace molrun::analysis
