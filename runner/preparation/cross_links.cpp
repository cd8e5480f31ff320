#include "preparation/cross_links.hpp"

#include "preparation/neighbours.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

AtomAddress address_of(const PlacedAtom& placed) {
  return {placed.residue->chain, placed.residue->number, placed.residue->insertion_code, placed.atom->name};
}

}  // namespace

void find_cross_links(const std::vector<Polymer>& polymers, StructureFile& file) {
  Neighbours<PlacedAtom> atoms(1.9F);
  for (std::size_t i = 0; i < polymers.size(); ++i) add_atoms(atoms, polymers[i].residues, i);
  const auto visit = [&](const PlacedAtom& own, const PlacedAtom& other, float length) {
    if (own.residue == other.residue) return;
    if (length < 0.3F && own.atom->name == "CA" && other.atom->name == "CA") {
      fail(Fault::usage,
           label_of(*own.residue) + " and " + label_of(*other.residue) + " lie at the same position",
           "remove the copy from the file, or name the other chains with --chains");
    }
    const std::string& element = other.atom->element;
    const bool is_bond =
        element == "S" ? length > 1.7F : is_one_of(element, {"N", "O"}) && length > 1.25F && length < 1.55F;
    // What a prediction has of this kind is a clash.
    if (own.atom->element == "C" && is_bond && !file.is_predicted) {
      file.bonds.push_back({address_of(own), address_of(other)});
    }
  };
  for (const Polymer& polymer : polymers) for_each_contact(polymer.residues, atoms, visit);
}

}  // namespace molrun::preparation
