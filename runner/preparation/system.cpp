#include "preparation/system.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace molrun::preparation {

Change& Changes::add(const std::string& kind, const std::string& text, const std::string& place) {
  const auto known = std::ranges::find(list, text, &Change::text);
  Change& change = known != list.end() ? *known : list.emplace_back(Change{kind, text});
  if (!place.empty()) change.places.push_back(place);
  return change;
}

const SystemAtom* find_atom(const SystemResidue& residue, std::string_view name) {
  const SystemAtom* atom = find_named(residue.atoms, name);
  return atom == nullptr || atom->is_missing ? nullptr : atom;
}

float distance(const SystemResidue& a, std::string_view of_a, const SystemResidue& b, std::string_view of_b) {
  const SystemAtom* from = find_atom(a, of_a);
  const SystemAtom* to = find_atom(b, of_b);
  return from != nullptr && to != nullptr ? distance(from->position, to->position) : HUGE_VALF;
}

bool is_cap(const SystemResidue& residue) {
  return residue.name == "ACE" || residue.name == "NME" || residue.name == "NH2";
}

bool has_missing_atoms(const MolecularSystem& system) {
  return std::ranges::any_of(system.chains, [](const SystemChain& chain) {
    return std::ranges::any_of(chain.residues, [](const SystemResidue& residue) {
      return std::ranges::any_of(residue.atoms, &SystemAtom::is_missing);
    });
  });
}

int count_residues(const MolecularSystem& system) {
  std::ptrdiff_t count = 0;
  for (const SystemChain& chain : system.chains) {
    count += std::ssize(chain.residues) - std::ranges::count_if(chain.residues, is_cap);
  }
  return static_cast<int>(count);
}

std::string label_of(const SystemResidue& residue) {
  return printable(fmt::format("{} {}{}{}", residue.file_name, residue.number,
                               trim(std::string(1, residue.insertion_code)),
                               residue.chain.empty() ? "" : " of chain " + residue.chain));
}

std::string label_of(const LigandCopy& copy) {
  SystemResidue whole = copy.front();
  for (std::size_t i = 1; i < copy.size(); ++i) whole.file_name += "-" + copy[i].file_name;
  return label_of(whole);
}

std::string describe(const Change& change, bool with_all_places) {
  if (change.places.empty()) return change.text;
  return change.text + ": " + (with_all_places ? join(change.places, ", ") : first_few(change.places));
}

}  // namespace molrun::preparation
