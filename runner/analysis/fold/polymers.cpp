#include "analysis/fold/polymers.hpp"

#include <gemmi/resinfo.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace molrun::analysis {
namespace {

const std::map<std::string, char> force_field_names{{"HID", 'H'}, {"HIE", 'H'}, {"HIP", 'H'}, {"HSD", 'H'},
                                                    {"HSE", 'H'}, {"HSP", 'H'}, {"CYX", 'C'}, {"CYM", 'C'},
                                                    {"ASH", 'D'}, {"GLH", 'E'}, {"LYN", 'K'}};

// The alternative location with the highest occupancy, the first of equals; zero if there is none.
char best_altloc(const gemmi::Residue& residue) {
  const gemmi::Atom* best = nullptr;
  for (const gemmi::Atom& atom : residue.atoms) {
    if (atom.altloc != '\0' && (best == nullptr || atom.occ > best->occ)) best = &atom;
  }
  return best != nullptr ? best->altloc : '\0';
}

// A chain that is made of fragments may use a residue's number twice, and gemmi then takes the two for one.
std::vector<gemmi::Residue> residues_in_order(const gemmi::Chain& chain) {
  std::vector<gemmi::Residue> residues;
  bool is_divided = false;
  for (const gemmi::Residue& residue : chain.residues) {
    const char altloc = best_altloc(residue);
    const bool is_alternative = altloc != '\0' && !residues.empty() &&
                                residues.back().seqid == residue.seqid &&
                                anchor_of(residues.back()) != nullptr && best_altloc(residues.back()) != '\0';
    if (is_alternative) continue;
    residues.push_back(residue.empty_copy());
    for (gemmi::Atom atom : residue.atoms) {
      if (atom.is_hydrogen() || (atom.altloc != '\0' && atom.altloc != altloc)) continue;
      std::ranges::replace(atom.name, '*', '\'');  // as nucleotides' atoms were once named
      if (residues.back().find_atom(atom.name, '*') != nullptr) {
        residues.push_back(residue.empty_copy());
        is_divided = true;
      }
      residues.back().atoms.push_back(std::move(atom));
    }
  }
  std::erase_if(residues, [](const gemmi::Residue& residue) { return residue.atoms.empty(); });
  if (is_divided) {
    std::ranges::stable_sort(residues, {}, [](const gemmi::Residue& one) { return one.atoms[0].serial; });
  }
  return residues;
}

// Whether the backbone runs on from the first to the second.
bool is_linked(const gemmi::Residue& first, const gemmi::Residue& second) {
  for (const auto& [from, to, most] : {std::tuple("C", "N", 2.0), {"O3'", "P", 2.2}, {"CA", "CA", 4.2}}) {
    const gemmi::Atom* a = first.find_atom(from, '*');
    const gemmi::Atom* b = second.find_atom(to, '*');
    if (a != nullptr && b != nullptr) return a->pos.dist(b->pos) < most;
  }
  return false;
}

// Whether its record and its name alone make it part of a polymer.
bool is_plain_monomer(const gemmi::Residue& residue) {
  return residue.het_flag != 'H' && anchor_of(residue) != nullptr &&
         (is_standard_residue(residue.name) || letter_of(residue.name) != 'X');
}

// Atoms' names do not tell: SAH and a free glutamate have N and CA, and ATP has C1'. So any but a plain
// monomer has to be bonded to a neighbour, be numbered in a run between plain ones, or belong to their entity
// in mmCIF.
void mark_polymers(std::span<SortedResidue> part, const gemmi::Structure& structure, bool has_sequence_ids) {
  std::size_t first_plain = part.size();
  std::size_t last_plain = 0;
  std::set<std::string> entities;
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (!is_plain_monomer(part[i].residue)) continue;
    first_plain = std::min(first_plain, last_plain = i);
    entities.insert(part[i].residue.entity_id);
  }
  std::erase_if(entities, [&](const std::string& name) {
    const gemmi::Entity* entity = find_named(structure.entities, name);
    return entity == nullptr || entity->entity_type != gemmi::EntityType::Polymer;
  });
  for (std::size_t i = 0; i < part.size(); ++i) {
    const gemmi::Residue& residue = part[i].residue;
    if (anchor_of(residue) == nullptr || (has_sequence_ids && !residue.label_seq.has_value())) continue;
    const auto follows = [&](std::size_t k) {
      return std::int64_t{part[k].residue.seqid.num.value} - part[k - 1].residue.seqid.num.value == 1;
    };
    const bool is_inside = first_plain < i && i < last_plain && follows(i) && follows(i + 1);
    part[i].is_polymer = is_plain_monomer(residue) || is_inside || entities.contains(residue.entity_id) ||
                         (i > 0 && is_linked(part[i - 1].residue, residue)) ||
                         (i + 1 < part.size() && is_linked(residue, part[i + 1].residue));
  }
}

// Whether a TER between the two marks missing residues, as some programs write it, and not a chain's end.
// Predictors that put several chains under one id number them 200 or more apart.
bool is_gap(const SortedResidue& before, const SortedResidue& after, std::int64_t step, StructureRole role) {
  const double distance = anchor_of(before.residue)->pos.dist(anchor_of(after.residue)->pos);
  const double reach = anchor_of(after.residue)->name == "CA" ? 3.8 : 8;
  return step > 1 && distance <= reach * static_cast<double>(step) &&
         (role == StructureRole::reference || (step < 100 && !after.chain_name.empty()));
}

bool is_new_chain(const SortedResidue& before, const SortedResidue& after, bool has_ter, StructureRole role) {
  if (before.chain_name != after.chain_name) return true;
  const gemmi::Residue& last = before.residue;
  const gemmi::Residue& next = after.residue;
  const std::int64_t step = std::int64_t{next.seqid.num.value} - last.seqid.num.value;
  const bool restarts = step < 0 || next.seqid == last.seqid;
  if (!restarts && is_linked(last, next)) return false;
  if (last.segment != next.segment || (last.label_seq && last.subchain != next.subchain)) return true;
  const bool is_terminus = last.find_atom("OXT", '*') != nullptr;
  if (has_ter) return is_terminus || !is_gap(before, after, step, role);
  return restarts && (is_terminus || after.chain_name.empty());
}

// A lone residue beside longer chains is a free amino acid or nucleotide, though its record may be ATOM.
void unmark_lone_residues(const std::vector<SortedResidue*>& polymer) {
  if (std::ranges::all_of(polymer, &SortedResidue::starts_chain)) return;
  for (std::size_t i = 0; i < polymer.size(); ++i) {
    if (polymer[i]->starts_chain && (i + 1 == polymer.size() || polymer[i + 1]->starts_chain)) {
      polymer[i]->starts_chain = polymer[i]->is_polymer = false;
    }
  }
}

}  // namespace

std::vector<SortedResidue> sort_residues(const gemmi::Structure& structure, StructureRole role) {
  const std::vector<gemmi::Chain>& chains = structure.models.front().chains;
  const bool has_sequence_ids = std::ranges::any_of(chains, [](const gemmi::Chain& chain) {
    return !chain.residues.empty() && chain.residues[0].label_seq.has_value();
  });
  std::vector<SortedResidue> all;
  for (const gemmi::Chain& chain : chains) {  // which gemmi ends at each TER
    const std::size_t first = all.size();
    for (gemmi::Residue& residue : residues_in_order(chain)) {
      all.push_back(
          {.residue = std::move(residue), .chain_name = chain.name, .follows_ter = all.size() == first});
    }
    mark_polymers(std::span(all).subspan(first), structure, has_sequence_ids);
  }
  std::vector<SortedResidue*> polymer;
  bool has_ter = false;
  for (SortedResidue& sorted : all) {
    has_ter = has_ter || sorted.follows_ter;
    if (!sorted.is_polymer) continue;
    sorted.starts_chain = polymer.empty() || is_new_chain(*polymer.back(), sorted, has_ter, role);
    has_ter = false;
    polymer.push_back(&sorted);
  }
  unmark_lone_residues(polymer);
  return all;
}

const gemmi::Atom* anchor_of(const gemmi::Residue& residue) {
  const gemmi::Atom* alpha = residue.name == "CA" ? nullptr : residue.find_atom("CA", '*');
  return alpha != nullptr ? alpha : residue.find_atom("C1'", '*');
}

bool is_standard_residue(const std::string& name) {
  static const std::set<std::string> names{"ALA", "ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "GLY",
                                           "HIS", "ILE", "LEU", "LYS", "MET", "PHE", "PRO", "SER",
                                           "THR", "TRP", "TYR", "VAL", "UNK", "A",   "C",   "G",
                                           "U",   "N",   "DA",  "DC",  "DG",  "DT",  "DN"};
  return names.contains(name) || force_field_names.contains(name);
}

char letter_of(const std::string& name) {
  if (const auto variant = force_field_names.find(name); variant != force_field_names.end()) {
    return variant->second;
  }
  const char letter = gemmi::find_tabulated_residue(name).one_letter_code;
  return letter == ' ' ? 'X' : static_cast<char>(letter & ~0x20);
}

}  // namespace molrun::analysis
