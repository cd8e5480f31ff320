#include "preparation/chains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "preparation/chemistry.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr float reach_of_residue = 3.4F;  // angstroms along an extended loop
constexpr std::size_t residues_compared = 6;

// An atom of a table in ForceField::atoms has the wwPDB's name first.
std::string standard_atom_name(const std::string& entry) { return entry.substr(0, entry.find(':')); }

// The residues of the sequence between two stretches, each of which has been resolved. `jump` is how many the
// numbering leaves room for. Nothing is returned unless the sequence has both stretches.
std::optional<Strings> residues_between(const Strings& sequence, const Strings& before, const Strings& after,
                                        int jump) {
  const auto places_of = [&](const Strings& part) {
    std::vector<std::ptrdiff_t> places;
    const auto is_same = [](const std::string& alternatives, const std::string& name) {
      return is_one_of(name, split(alternatives, ','));
    };
    for (auto at = sequence.begin();
         (at = std::search(at, sequence.end(), part.begin(), part.end(), is_same)) != sequence.end(); ++at) {
      places.push_back(at - sequence.begin());
    }
    return places;
  };
  const std::vector<std::ptrdiff_t> ends = places_of(after);
  std::optional<Strings> best;
  for (const std::ptrdiff_t place : places_of(before)) {
    const std::ptrdiff_t start = place + std::ssize(before);
    if (jump >= 0 && std::ranges::binary_search(ends, start + jump)) {
      return Strings(sequence.begin() + start, sequence.begin() + start + jump);
    }
    const auto end = std::ranges::lower_bound(ends, start);
    if (end != ends.end() && (!best || *end - start < std::ssize(*best))) {
      best = Strings(sequence.begin() + start, sequence.begin() + *end);
    }
  }
  return best;
}

// Turns the residues of one polymer into chains, from its first to its last.
class ChainBuilder {
 public:
  ChainBuilder(const Polymer& polymer, const StructureFile& file, const PreparationOptions& options,
               Changes& changes)
      : polymer_(polymer), file_(file), options_(options), field_(options.force_field), changes_(changes) {}

  std::vector<SystemChain> build() {
    const std::vector<std::vector<SystemResidue>> stretches = usable_stretches();
    if (stretches.empty()) return {};
    chains_.push_back({.is_nucleic = polymer_.is_nucleic});
    for (std::size_t i = 0; i < stretches.size(); ++i) {
      if (i > 0) treat_gap(stretches[i - 1], stretches[i]);
      std::ranges::copy(stretches[i], std::back_inserter(chains_.back().residues));
    }
    const std::vector<SystemResidue>& all = chains_.front().residues;
    chains_.front().is_cyclic =
        chains_.size() == 1 && all.size() > 2 && distance(all.back(), "C", all.front(), "N") < 1.7F;
    if (!chains_.front().is_cyclic) tell_of_ends(stretches.front(), stretches.back());
    for (SystemChain& chain : chains_) {
      for (std::size_t i = 0; i < chain.residues.size(); ++i) complete(chain, i);
    }
    return chains_;
  }

 private:
  [[nodiscard]] Strings sequence() const {
    const auto place = polymer_.residues.front().sequence;
    return place ? file_.sequences.at(*place) : Strings{};
  }

  // Too little of a residue gives the rest no direction.
  [[nodiscard]] static bool has_backbone(const SystemResidue& residue, const std::string& standard) {
    const Strings needed = is_nucleotide(standard)   ? words("C1' C3' C4'")
                           : is_amino_acid(standard) ? words("N CA C")
                                                     : Strings{};
    return std::ranges::all_of(needed,
                               [&](const std::string& name) { return find_atom(residue, name) != nullptr; });
  }

  std::vector<std::vector<SystemResidue>> usable_stretches() {
    std::vector<std::vector<SystemResidue>> stretches;
    Strings fragments;
    for (const SystemResidue& residue : polymer_.residues) {
      const std::string standard = standard_name_of(residue, file_);
      if (standard.empty() || (is_cap(residue) && is_named_in(residue, options_.leave_out))) {
        changes_.add("left_out", "left out of its chain, as asked", label_of(residue));
        if (!stretches.empty()) cut_after_.insert(label_of(stretches.back().back()));
      } else if (!has_backbone(residue, standard)) {
        Strings lacking = atoms_of(standard);
        std::erase_if(lacking, [&](const std::string& name) { return find_atom(residue, name) != nullptr; });
        fragments.push_back(label_of(residue) + " lacks " + join(lacking, " "));
        changes_.add("unresolved", "a residue without its backbone counts as not resolved",
                     label_of(residue));
      } else {
        if (stretches.empty() || !are_linked(stretches.back().back(), residue)) stretches.emplace_back();
        stretches.back().push_back(residue);
      }
    }
    if (2 * fragments.size() > polymer_.residues.size()) {
      fail(Fault::usage, "most of a chain's backbone atoms are missing: " + first_few(fragments),
           "name the other chains with --chains, or start from a prediction: molrun run alphafold");
    }
    return stretches;
  }

  static Strings names_at(const std::vector<SystemResidue>& stretch, bool at_end) {
    const auto count = static_cast<std::ptrdiff_t>(std::min(stretch.size(), residues_compared));
    const auto first = at_end ? stretch.end() - count : stretch.begin();
    return names_of(std::vector(first, first + count));
  }

  [[nodiscard]] std::string name_to_build(const std::string& alternatives) const {
    const std::string name = split(alternatives, ',').front();
    return name == "MSE" ? "MET" : file_.parents.contains(name) ? file_.parents.at(name) : name;
  }

  // Empty if the gap is to be capped, and `why` then says why.
  Strings filling_for(const std::vector<SystemResidue>& before, const std::vector<SystemResidue>& after,
                      std::string& why) const {
    const SystemResidue& last = before.back();
    std::optional<Strings> missing = residues_between(
        sequence(), names_at(before, true), names_at(after, false), after.front().number - last.number - 1);
    if (missing) {
      std::ranges::transform(*missing, missing->begin(),
                             [&](const std::string& name) { return name_to_build(name); });
    }
    const std::size_t longest = options_.gaps == GapTreatment::fill ? longest_filled_gap : longest_short_gap;
    if (options_.gaps == GapTreatment::cap || cut_after_.contains(label_of(last))) {
      why = "as asked";
    } else if (!missing || !std::ranges::all_of(*missing, is_amino_acid)) {
      why = "since the file has no sequence for it";
    } else if (missing->size() > longest) {
      why = fmt::format("since it has over {} residues", longest);
    } else if (missing->empty() || distance(last, "CA", after.front(), "CA") >
                                       reach_of_residue * static_cast<float>(missing->size() + 1)) {
      why = "since its residues could not reach across it";
    } else {
      return *missing;
    }
    return {};
  }

  void add_unbuilt(const std::string& name, const SystemResidue& beside, int number,
                   char insertion_code = ' ') {
    chains_.back().residues.push_back({.name = name,
                                       .file_name = name,
                                       .chain = beside.chain,
                                       .number = number,
                                       .insertion_code = insertion_code});
  }

  void treat_gap(const std::vector<SystemResidue>& before, const std::vector<SystemResidue>& after) {
    const SystemResidue& last = before.back();
    const SystemResidue& first = after.front();
    const std::string place = "between " + label_of(last) + " and " + label_of(first);
    if (polymer_.is_nucleic) {
      changes_.add("gap", "a gap in a nucleic acid makes two chains of it, with hydroxyl ends", place);
      chains_.push_back({.is_nucleic = true});
      return;
    }
    std::string why;
    const Strings filling = filling_for(before, after, why);
    if (filling.empty()) {
      changes_.add("gap", "a gap is capped with NME and ACE, " + why, place).is_warning |=
          options_.gaps == GapTreatment::fill;
      add_unbuilt("NME", last, last.number + 1);
      chains_.emplace_back();
      add_unbuilt("ACE", first, first.number - 1);
      return;
    }
    changes_.add("gap", "a gap is filled from the sequence, with a loop whose shape is a guess",
                 count_of(std::ssize(filling), "residue") + " " + place);
    const bool has_numbers = first.number - last.number > std::ssize(filling);
    for (int i = 0; const std::string& name : filling) {
      ++i;
      add_unbuilt(name, last, last.number + (has_numbers ? i : 0),
                  has_numbers ? ' ' : static_cast<char>('a' + (i - 1) % 26));
    }
  }

  void tell_of_ends(const std::vector<SystemResidue>& first, const std::vector<SystemResidue>& last) {
    const Strings all = sequence();
    if (all.size() <= polymer_.residues.size()) return;
    const char* text = "the rest of the sequence is not built, so a chain ends where the structure does";
    const Strings start = names_at(first, false);
    const Strings end = names_at(last, true);
    if (!std::equal(start.begin(), start.end(), all.begin())) {
      changes_.add("unresolved", text, "before " + label_of(first.front()));
    }
    if (!std::equal(end.rbegin(), end.rend(), all.rbegin())) {
      changes_.add("unresolved", text, "after " + label_of(last.back()));
    }
  }

  // Amber has no form of a modified residue for the end of a chain.
  [[nodiscard]] bool force_field_has(const SystemResidue& residue, bool is_at_end) const {
    if (!field_.atoms.contains(residue.name) || (is_at_end && field_.is_amber)) return false;
    const Strings& own = field_.atoms.at(residue.name);
    return std::ranges::all_of(own,
                               [&](const std::string& name) {
                                 return find_atom(residue, standard_atom_name(name)) != nullptr;
                               }) &&
           residue.atoms.size() <= own.size() + 1;
  }

  void use_parent(SystemResidue& residue) {
    const std::string parent = standard_name_of(residue, file_);
    std::string text =
        printable(residue.name) + " is replaced by its parent " + parent + ", and loses its modification";
    if (residue.name == "MSE") text = "selenomethionine is taken for methionine";
    if (is_d_amino_acid(residue.name)) {
      text = find_atom(residue, "CB") != nullptr
                 ? "a D-amino acid keeps its hand, but gets the parameters of the L form"
                 : "a D-amino acid without a side chain is built as the L form";
    }
    changes_.add("modified_residue", text, label_of(residue)).is_warning = is_d_amino_acid(residue.name);
    const bool has_other_ring = parent != "PRO" && distance(residue, "N", residue, "CD") < 1.8F;
    for (SystemAtom& atom : residue.atoms) {
      if (atom.element == "Se") atom = {parent == "MET" ? "SD" : "SG", "S", atom.position};
    }
    std::erase_if(residue.atoms, [&](const SystemAtom& atom) {
      return atom.name != "OXT" && !is_one_of(atom.name, atoms_of(has_other_ring ? "ALA" : parent));
    });
    residue.name = parent;
  }

  void require_in_force_field(const SystemResidue& residue) const {
    if (is_amino_acid(residue.name) || field_.residues.contains(residue.name)) return;
    fail(Fault::usage, "the force field " + field_.name + " has no residue for " + label_of(residue),
         "choose another, such as --force-field amber99sb-ildn; or leave that part out with " +
             (is_cap(residue) ? "--leave-out " + residue.name : "--chains"));
  }

  void complete(SystemChain& chain, std::size_t index) {
    SystemResidue& residue = chain.residues[index];
    const bool is_last = index + 1 == chain.residues.size() && !chain.is_cyclic;
    if (atoms_of(residue.name).empty()) {
      if (force_field_has(residue, (index == 0 && !chain.is_cyclic) || is_last)) return;
      use_parent(residue);
    }
    require_in_force_field(residue);
    Strings wanted = atoms_of(residue.name);
    if (chain.is_nucleic && index == 0) {
      if (find_atom(residue, "P") != nullptr) {
        changes_.add("terminus",
                     "a 5' phosphate becomes a hydroxyl, the only 5' end that the force field has",
                     label_of(residue));
      }
      wanted.erase(wanted.begin(), wanted.begin() + 3);
    }
    const bool is_new = residue.atoms.empty();
    std::vector<SystemAtom> atoms;
    for (const SystemAtom& atom : residue.atoms) {
      if (find_named(atoms, atom.name) != nullptr) continue;
      if (is_one_of(atom.name, wanted) || (is_last && atom.name == "OXT")) {
        atoms.push_back(atom);
      } else if (!chain.is_nucleic || index > 0 || !contains(atom.name, "P")) {
        changes_.add("extra_atoms", "atoms that are no part of their residue are left out",
                     printable(atom.name) + " of " + label_of(residue));
      }
    }
    const std::size_t present = atoms.size();
    for (const std::string& name : wanted) {
      if (find_named(atoms, name) == nullptr) {
        atoms.push_back({.name = name, .element = name.substr(0, 1), .is_missing = true});
      }
    }
    if (atoms.size() > present && !is_new) {
      changes_.add("missing_atoms", "missing atoms are rebuilt", label_of(residue));
    }
    residue.atoms = std::move(atoms);
  }

  const Polymer& polymer_;
  const StructureFile& file_;
  const PreparationOptions& options_;
  const ForceField& field_;
  Changes& changes_;
  std::vector<SystemChain> chains_;
  std::set<std::string> cut_after_;  // the residues after which the user has left one out
};

}  // namespace

std::vector<SystemChain> build_chains(const Polymer& polymer, const StructureFile& file,
                                      const PreparationOptions& options, Changes& changes) {
  return ChainBuilder(polymer, file, options, changes).build();
}

std::vector<SystemChain> assign_letters(std::vector<std::vector<SystemChain>> polymers, Changes& changes) {
  std::erase_if(polymers, [](const std::vector<SystemChain>& polymer) { return polymer.empty(); });
  const std::string letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  const auto id_of = [](const std::vector<SystemChain>& polymer) { return polymer[0].residues[0].chain; };
  std::string free = letters;
  for (const auto& polymer : polymers) {
    if (id_of(polymer).size() == 1) std::erase(free, id_of(polymer)[0]);
  }
  std::set<std::string> used;
  std::vector<SystemChain> chains;
  for (std::size_t next = 0; std::vector<SystemChain> & polymer : polymers) {
    const std::string id = id_of(polymer);
    const bool keeps_id = id.size() == 1 && contains(letters, id) && used.insert(id).second;
    const char letter = keeps_id ? id[0] : (free + letters)[next++ % (free.size() + letters.size())];
    if (!keeps_id && (!id.empty() || polymers.size() > 1)) {
      changes.add("chains", "a chain whose id is not one character of its own gets a letter",
                  fmt::format("{} for that of {}", letter, label_of(polymer[0].residues[0])));
    }
    for (SystemChain& chain : polymer) {
      chain.letter = letter;
      chains.push_back(std::move(chain));
    }
  }
  return chains;
}

}  // namespace molrun::preparation
