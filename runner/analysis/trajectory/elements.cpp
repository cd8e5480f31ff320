#include "analysis/trajectory/elements.hpp"

#include <gemmi/elem.hpp>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace molrun::analysis {
namespace {

bool is_known(gemmi::Element element) { return element != gemmi::El::X; }

// The name's first run of letters: "CL" of CL1, and "HB" of 2HB.
std::string letters_of(const std::string& name) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  const auto first = std::ranges::find_if(name, is_letter);
  return {first, std::find_if_not(first, name.end(), is_letter)};
}

gemmi::Element element_by_name(const std::string& name, bool is_alone_in_residue) {
  static const std::map<std::string, std::string> charmm_ions{{"SOD", "Na"}, {"POT", "K"},  {"CLA", "Cl"},
                                                              {"CAL", "Ca"}, {"LIT", "Li"}, {"RUB", "Rb"},
                                                              {"CES", "Cs"}, {"BAR", "Ba"}};
  static const Strings unmistakable = words("CL BR FE SE ZN");  // unlike CA, HG or NE
  const std::string letters = letters_of(name);
  const std::string capitals = upper_case(letters);
  if (is_alone_in_residue && charmm_ions.contains(capitals)) return gemmi::Element(charmm_ions.at(capitals));
  const gemmi::Element of_two(capitals.substr(0, 2));
  if (is_known(of_two) &&
      (is_alone_in_residue || is_one_of(capitals.substr(0, 2), unmistakable) || letters == of_two.name())) {
    return of_two;
  }
  return gemmi::Element(capitals.substr(0, 1));
}

// A united atom is heavier than its element, and one that has lent mass to its hydrogens is lighter.
gemmi::Element element_by_name_and_mass(const Atom& atom) {
  const std::string capitals = upper_case(letters_of(atom.name));
  if (atom.mass < 4.1F && capitals.starts_with('H')) return gemmi::El::H;
  const gemmi::Element of_two(capitals.substr(0, 2));
  if (atom.mass > 0 && std::abs(of_two.weight() - atom.mass) < 0.5) return of_two;
  for (const gemmi::Element element : {element_by_name(atom.name, false), element_by_name(atom.name, true)}) {
    if (atom.mass > std::max(0.0, element.weight() - 7) && atom.mass < element.weight() + 4) return element;
  }
  return gemmi::El::X;
}

void complete_residue(std::span<Atom> residue, bool has_masses) {
  // Martini's beads would be taken for boron, sulphur and so on.
  static const Strings beads = words("BB BB1 SC1 NC3 GL1 ROH");
  if (!has_masses &&
      std::ranges::any_of(residue, [](const Atom& atom) { return is_one_of(atom.name, beads); })) {
    for (Atom& atom : residue) atom.element.clear();
    return;
  }
  const bool is_amino_acid = std::ranges::count(residue, "N", &Atom::name) > 0;
  for (Atom& atom : residue) {
    gemmi::Element element(atom.element);
    // Some programs write the first two letters of CA or HG1 for the element.
    const bool is_doubtful = is_amino_acid && atom.element.size() == 2 && !has_masses;
    if (!is_known(element) || is_doubtful) {
      const bool is_alone = residue.size() == 1 && (atom.name != "CA" || atom.residue.starts_with("CA"));
      element = has_masses ? element_by_name_and_mass(atom) : element_by_name(atom.name, is_alone);
    }
    atom.element = element_symbol(element.atomic_number());  // deuterium is H
    // GROMACS guesses some carbons with their hydrogens, as united atoms. That guess is kept.
    const double excess = atom.mass - element.weight();
    const bool fits = excess > -0.1 && excess < (is_one_of(atom.element, {"C", "N", "O", "S"}) ? 3.1 : 0.1);
    if (!has_masses && is_known(element) && !fits) {
      atom.mass = static_cast<float>(element.weight());
    }
  }
}

}  // namespace

std::string element_symbol(int atomic_number) {
  const gemmi::Element element(atomic_number);
  return is_known(element) ? element.name() : "";
}

void complete_elements(std::span<Atom> atoms, bool has_masses) {
  for (std::size_t first = 0, end = 0; first < atoms.size(); first = end) {
    while (end < atoms.size() && atoms[end].residue_index == atoms[first].residue_index) ++end;
    complete_residue(atoms.subspan(first, end - first), has_masses);
  }
}

float van_der_waals_radius(const std::string& element) { return gemmi::Element(element).vdw_r() / 10; }

}  // namespace molrun::analysis
