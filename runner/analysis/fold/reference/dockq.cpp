#include "analysis/fold/reference/dockq.hpp"

#include <algorithm>

namespace molrun::analysis {
namespace {

constexpr float native_contact = 5;
constexpr float native_near = 10;

float squared_gap(std::span<const HeavyAtom> first, std::span<const HeavyAtom> second) {
  float least = INFINITY;
  for (const HeavyAtom& a : first) {
    for (const HeavyAtom& b : second) least = std::min(least, squared(a.position - b.position));
  }
  return least;
}

// How far each residue's atoms reach from its anchor.
std::vector<float> reaches_of(const Structure& structure, const Chain& chain) {
  std::vector<float> reaches;
  for (const Residue& residue : std::span(structure.residues).subspan(chain.first, chain.size())) {
    float most = 0;
    for (const HeavyAtom& atom : structure.atoms_of(residue)) {
      most = std::max(most, squared(atom.position - residue.anchor));
    }
    reaches.push_back(std::sqrt(most));
  }
  return reaches;
}

// One chain of the interface, in both structures.
struct DockedChain {
  const Structure& model;
  const Structure& reference;
  std::span<const Residue> natives;
  std::vector<const Residue*> partners;  // for each of those, the model's residue, or null
  std::vector<bool> is_near;             // to the other chain

  DockedChain(const Structure& whole_model, const Structure& whole_reference, const ChainMatch& match)
      : model(whole_model),
        reference(whole_reference),
        natives(
            std::span(reference.residues)
                .subspan(reference.chains[match.reference].first, reference.chains[match.reference].size())),
        partners(natives.size()),
        is_near(natives.size()) {
    for (const auto [i, j] : match.residues->pairs) {
      const Residue& residue = model.residues[model.chains[match.model].first + i];
      if (residue.letter == natives[j].letter && !residue.is_hetero && !natives[j].is_hetero) {
        partners[j] = &residue;
      }
    }
  }

  void add_backbone(MatchedPoints& points, bool only_near) const {
    for (std::size_t i = 0; i < natives.size(); ++i) {
      if (partners[i] == nullptr || (only_near && !is_near[i])) continue;
      const auto atoms = model.atoms_of(*partners[i]);
      for (const HeavyAtom& native : reference.atoms_of(natives[i])) {
        if (native.backbone_name < 0) continue;
        const auto atom = std::ranges::find(atoms, native.backbone_name, &HeavyAtom::backbone_name);
        if (atom == atoms.end()) continue;
        points.model.push_back(atom->position);
        points.reference.push_back(native.position);
      }
    }
  }

  [[nodiscard]] auto length() const { return std::ranges::count(natives, false, &Residue::is_hetero); }
};

// An RMSD of nothing counts as infinite.
double rmsd_term(const MatchedPoints& fitted, const MatchedPoints& measured, double scale) {
  if (fitted.model.empty() || measured.model.empty()) return 0;
  const double ratio = measured.rmsd_after(fitted.fit()) / scale;
  return 1 / (1 + ratio * ratio);
}

}  // namespace

NativeInterface native_interface(const Structure& reference, const Chain& first, const Chain& second) {
  const std::vector<float> first_reaches = reaches_of(reference, first);
  const std::vector<float> second_reaches = reaches_of(reference, second);
  NativeInterface native;
  for (std::uint32_t i = 0; i < first.size(); ++i) {
    const Residue& a = reference.residues[first.first + i];
    for (std::uint32_t j = 0; j < second.size(); ++j) {
      const Residue& b = reference.residues[second.first + j];
      const float most = native_near + first_reaches[i] + second_reaches[j];
      if (squared(a.anchor - b.anchor) > most * most || a.is_hetero || b.is_hetero) continue;
      const float gap = squared_gap(reference.atoms_of(a), reference.atoms_of(b));
      if (gap < native_contact * native_contact) native.contacts.push_back({i, j});
      if (gap < native_near * native_near) native.near.push_back({i, j});
    }
  }
  return native;
}

double dockq_of(const Structure& model, const Structure& reference, const NativeInterface& native,
                const ChainMatch& first, const ChainMatch& second) {
  DockedChain a(model, reference, first);
  DockedChain b(model, reference, second);
  const auto is_matched = [&](PointPair pair) {
    return a.partners[pair.first] != nullptr && b.partners[pair.second] != nullptr;
  };
  const auto kept = std::ranges::count_if(native.contacts, [&](PointPair pair) {
    return is_matched(pair) &&
           squared_gap(model.atoms_of(*a.partners[pair.first]), model.atoms_of(*b.partners[pair.second])) <
               native_contact * native_contact;
  });
  for (const PointPair pair : native.near) {
    if (is_matched(pair)) a.is_near[pair.first] = b.is_near[pair.second] = true;
  }
  MatchedPoints interface;
  a.add_backbone(interface, true);
  b.add_backbone(interface, true);
  MatchedPoints receptor;
  MatchedPoints ligand;
  a.add_backbone(a.length() > b.length() ? receptor : ligand, false);
  b.add_backbone(a.length() > b.length() ? ligand : receptor, false);
  const double fnat = static_cast<double>(kept) / static_cast<double>(native.contacts.size());
  return (fnat + rmsd_term(interface, interface, 1.5) + rmsd_term(receptor, ligand, 8.5)) / 3;
}

}  // namespace molrun::analysis
