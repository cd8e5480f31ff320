#include "analysis/trajectory/complexes.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numbers>

#include "analysis/superposition.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/unwrapping.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t most_copies_in_a_complex = 64;
constexpr std::uint32_t most_residues_of_solvent = 3;  // Amber's lipids have three

// The molecules that have one of some atoms.
struct MoleculeSpans {
  AtomList first_of;  // for each atom of the system
  AtomList firsts;
  AtomList lasts;
};

MoleculeSpans spans_of(const Topology& topology, const AtomList& atoms) {
  MoleculeSpans spans{molecules_around(topology, atoms)};
  AtomList last_of(spans.first_of.size());
  std::vector<char> is_listed(last_of.size());
  for (std::uint32_t atom = 0; atom < last_of.size(); ++atom) last_of[spans.first_of[atom]] = atom;
  for (const std::uint32_t atom : atoms) {
    const std::uint32_t first = spans.first_of[atom];
    if (std::exchange(is_listed[first], 1) != 0) continue;
    spans.firsts.push_back(first);
    spans.lasts.push_back(last_of[first]);
  }
  return spans;
}

std::vector<char> find_solvent(const Topology& topology, const AtomList& atoms, bool with_single_atoms) {
  std::vector<char> is_solvent(topology.positions.size());
  const auto [first_of, firsts, lasts] = spans_of(topology, atoms);
  if (firsts.size() <= most_copies_in_a_complex) return is_solvent;
  const std::vector<Atom> starts = describe_atoms(topology, firsts);
  const std::vector<Atom> ends = describe_atoms(topology, lasts);
  const auto is_small = [&](std::size_t i) {
    return ends[i].residue_index - starts[i].residue_index < most_residues_of_solvent;
  };
  std::map<std::string, std::size_t> copies;
  for (std::size_t i = 0; i < firsts.size(); ++i) copies[starts[i].residue] += is_small(i) ? 1U : 0U;
  if (std::ranges::all_of(copies, [](const auto& name) { return name.second <= most_copies_in_a_complex; })) {
    return is_solvent;
  }
  std::vector<char> starts_solvent(is_solvent.size());
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const bool is_common = is_small(i) && copies[starts[i].residue] > most_copies_in_a_complex;
    if (is_common || (with_single_atoms && firsts[i] == lasts[i])) starts_solvent[firsts[i]] = 1;
  }
  for (const std::uint32_t atom : atoms) is_solvent[atom] = starts_solvent[first_of[atom]];
  return is_solvent;
}

std::uint32_t middle_atom(const AtomList& atoms, std::span<const Vec3> positions) {
  std::vector<Vec3> own;
  gather(positions, atoms, own);
  const Vec3 centre = centre_of(own, std::vector<float>(own.size(), 1));
  return std::ranges::min(atoms, {}, [&](std::uint32_t atom) { return squared(positions[atom] - centre); });
}

// Along each edge of the box, the mean of the points' places taken as angles on a circle.
Vec3 periodic_mean(std::span<const Vec3> points, const Box& box) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  const std::array edges{box.a, box.b, box.c};
  Vec3 mean;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 normal =
        static_cast<float>(turn / volume(box)) * cross(edges[(i + 1) % 3], edges[(i + 2) % 3]);
    std::complex<float> sum;
    for (const Vec3 point : points) sum += std::polar(1.0F, dot(point, normal));
    mean = mean + std::arg(sum) / turn * edges[i];
  }
  return mean;
}

}  // namespace

std::vector<char> solvent_among(const Topology& topology, const AtomList& atoms) {
  return find_solvent(topology, atoms, false);
}

AtomList solute_among(const Topology& topology, const AtomList& atoms) {
  const std::vector<char> is_solvent = find_solvent(topology, atoms, true);
  AtomList solute = atoms;
  std::erase_if(solute, [&](std::uint32_t atom) { return is_solvent[atom] != 0; });
  return solute;
}

AtomList polymers_among(const Topology& topology, const AtomList& atoms) {
  const auto [first_of, firsts, lasts] = spans_of(topology, atoms);
  const std::vector<Atom> starts = describe_atoms(topology, firsts);
  const std::vector<Atom> ends = describe_atoms(topology, lasts);
  std::vector<char> is_polymer(first_of.size());
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (ends[i].residue_index - starts[i].residue_index >= most_residues_of_solvent) {
      is_polymer[firsts[i]] = 1;
    }
  }
  AtomList polymers;
  for (const std::uint32_t atom : atoms) {
    if (is_polymer[first_of[atom]] != 0) polymers.push_back(atom);
  }
  if (polymers.empty()) return solute_among(topology, atoms);
  return polymers;
}

std::vector<Vec3> gathered_together(std::span<const Vec3> all, const AtomList& atoms,
                                    const std::vector<char>& is_solvent, const Box& box) {
  std::vector<Vec3> positions = gathered(all, atoms);
  std::vector<Vec3> solute;
  for (const std::uint32_t atom : atoms) {
    if (is_solvent[atom] == 0) solute.push_back(all[atom]);
  }
  if (solute.size() == atoms.size() || volume(box) == 0) return positions;
  const Vec3 middle = solute.empty() ? periodic_mean(positions, box)
                                     : centre_of(solute, std::vector<float>(solute.size(), 1));
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (is_solvent[atoms[i]] != 0) positions[i] = middle + shortest_image(positions[i] - middle, box);
  }
  return positions;
}

std::vector<Atom> describe_with_chains(const Topology& topology, const AtomList& indices) {
  std::vector<Atom> atoms = describe_atoms(topology, indices);
  const AtomList polymers = distinct(polymers_among(topology, indices));
  const AtomList molecules = molecules_around(topology, polymers);
  std::map<std::uint32_t, std::size_t> places;
  for (const std::uint32_t atom : polymers) places.try_emplace(molecules[atom], places.size());
  if (places.size() < 2 || std::ranges::any_of(atoms, [](const Atom& atom) { return atom.chain != ' '; })) {
    return atoms;
  }
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const auto place = places.find(molecules[indices[i]]);
    if (place != places.end()) atoms[i].chain = static_cast<char>('A' + place->second % 26);
  }
  return atoms;
}

std::vector<Link> links_of_complex(const Topology& topology, const AtomList& atoms, bool chain_all) {
  if (spans_of(topology, atoms).firsts.size() < 2) return {};
  const AtomList polymers = chain_all ? atoms : polymers_among(topology, atoms);
  std::vector<char> is_leaf(topology.positions.size(), 1);
  for (const std::uint32_t atom : polymers) is_leaf[atom] = 0;
  std::vector<Link> links = contacts_among(topology, atoms, is_leaf);
  const AtomList first_of = molecules_around(topology, atoms, links);
  std::map<std::uint32_t, AtomList> pieces;
  for (const std::uint32_t atom : polymers) pieces[first_of[atom]].push_back(atom);
  const std::map<std::uint32_t, AtomList> with_polymers = pieces;
  for (const std::uint32_t atom : atoms) {
    if (!with_polymers.contains(first_of[atom])) pieces[first_of[atom]].push_back(atom);
  }
  if (pieces.size() < 2) return links;
  std::vector<Vec3> positions = topology.positions;
  Unwrapper(topology, atoms, Unwrapping::complexes, links).make_whole(positions, topology.box);
  const auto largest = std::ranges::max_element(pieces, {}, [&](const auto& piece) {
    return std::pair(with_polymers.contains(piece.first), piece.second.size());
  });
  const std::uint32_t anchor = middle_atom(largest->second, positions);
  pieces.erase(largest);
  for (const auto& [first, piece] : pieces) links.push_back({anchor, middle_atom(piece, positions)});
  return links;
}

}  // namespace molrun::analysis
