#include "analysis/simulation/start_structure.hpp"

#include <fmt/format.h>
#include <gemmi/pdb.hpp>

#include <algorithm>
#include <set>

#include "analysis/fold/mmcif.hpp"
#include "analysis/formats/gzip.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr double longest_link = 3;  // angstroms; a prediction that was not relaxed has poor ones
constexpr double longest_disulfide = 2.5;
constexpr const char* modelling_hint =
    "build what is missing with PDBFixer or MODELLER, or start from a prediction: molrun run alphafold";

// The heavy atoms besides N, CA, C and O.
const std::map<std::string, std::string> side_chains{{"ALA", "CB"},
                                                     {"ARG", "CB CG CD NE CZ NH1 NH2"},
                                                     {"ASN", "CB CG OD1 ND2"},
                                                     {"ASP", "CB CG OD1 OD2"},
                                                     {"CYS", "CB SG"},
                                                     {"GLN", "CB CG CD OE1 NE2"},
                                                     {"GLU", "CB CG CD OE1 OE2"},
                                                     {"GLY", ""},
                                                     {"HIS", "CB CG ND1 CD2 CE1 NE2"},
                                                     {"ILE", "CB CG1 CG2 CD1"},
                                                     {"LEU", "CB CG CD1 CD2"},
                                                     {"LYS", "CB CG CD CE NZ"},
                                                     {"MET", "CB CG SD CE"},
                                                     {"PHE", "CB CG CD1 CD2 CE1 CE2 CZ"},
                                                     {"PRO", "CB CG CD"},
                                                     {"SER", "CB OG"},
                                                     {"THR", "CB OG1 CG2"},
                                                     {"TRP", "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2"},
                                                     {"TYR", "CB CG CD1 CD2 CE1 CE2 CZ OH"},
                                                     {"VAL", "CB CG1 CG2"}};

// By the names that GROMACS has for them in every force field.
const std::map<std::string, std::string> other_names{
    {"MSE", "MET"},  {"CYX", "CYS"},  {"HID", "HISD"}, {"HSD", "HISD"}, {"HIE", "HISE"}, {"HSE", "HISE"},
    {"HIP", "HISH"}, {"HSP", "HISH"}, {"ASH", "ASPH"}, {"GLH", "GLUH"}, {"LYN", "LYSN"}};

// Protonation states, caps and nucleotides. pdb2gmx checks their atoms.
const Strings other_links = words("HISD HISE HISH ASPH GLUH LYSN CYM ACE NME NH2 A C G U DA DC DG DT");
const Strings waters = words("HOH WAT SOL DOD H2O TIP TIP3");

gemmi::Structure parse(const fs::path& file) {
  const std::string text = read_unpacked(file, most_structure_bytes);
  gemmi::PdbReadOptions options;
  options.split_chain_on_ter = true;
  try {
    const bool is_cif = text.starts_with("data_") || contains(text, "\n_atom_site.");
    return is_cif ? parse_mmcif(text) : gemmi::read_pdb_string(text, "", options);
  } catch (const std::exception& error) {
    fail(Fault::usage, "damaged: " + printable(error.what()), "download it again");
  }
}

bool has_atom(const gemmi::Residue& residue, const std::string& name) {
  const std::map<std::string, std::string> synonyms{{"O", "O1 OC1 OT1"}, {"CD1", "CD"}};
  return std::ranges::any_of(words(name + " " + (synonyms.contains(name) ? synonyms.at(name) : "")),
                             [&](const std::string& one) { return residue.find_atom(one, '*') != nullptr; });
}

bool is_last_of_chain(const gemmi::Residue& residue) {
  return std::ranges::any_of(words("OXT OC2 OT2 O2"),
                             [&](const std::string& name) { return has_atom(residue, name); });
}

// Infinite if either lacks its atom.
double link_between(const gemmi::Residue& previous, const gemmi::Residue& residue) {
  const bool is_nucleotide = previous.find_atom("O3'", '*') != nullptr;
  const gemmi::Atom* from = previous.find_atom(is_nucleotide ? "O3'" : "C", '*');
  const gemmi::Atom* to = residue.find_atom(is_nucleotide ? "P" : "N", '*');
  return from != nullptr && to != nullptr ? from->pos.dist(to->pos) : HUGE_VAL;
}

class Cleaner {
 public:
  explicit Cleaner(const Strings& leave_out) : leave_out_(leave_out) {}

  void add(const gemmi::Chain& chain) {
    previous_.reset();
    for (const gemmi::Residue& residue : chain.residues) {
      // Alternate residues at one place.
      if (previous_ && residue.seqid == previous_->seqid && !residue.atoms.empty() &&
          residue.atoms[0].has_altloc()) {
        continue;
      }
      const bool leads_on =
          &residue != &chain.residues.back() && link_between(residue, (&residue)[1]) <= longest_link;
      add(plain(residue),
          printable(fmt::format("{} {}{}", residue.name, residue.seqid.str(),
                                chain.name.empty() ? "" : " of chain " + chain.name)),
          leads_on);
    }
  }

  StartStructure finish() {
    require_sound();
    const auto tell = [&](int count, const char* noun, const char* what) {
      if (count > 0) result_.changes.push_back(fmt::format("{}: {}", what, count_of(count, noun)));
    };
    tell(waters_, "molecule", "crystal water is left out");
    tell(alternates_, "residue", "only the most occupied of alternate locations is taken");
    tell(selenium_, "residue", "selenomethionine is taken for methionine");
    if (!left_out_.empty()) {
      result_.changes.push_back("left out, as asked: " + join({left_out_.begin(), left_out_.end()}, ", "));
    }
    if (result_.has_bridged_chains) {
      result_.changes.emplace_back("disulfides join its chains, so they are made one molecule");
    }
    result_.pdb += "TER\nEND\n";
    return result_;
  }

 private:
  gemmi::Residue plain(const gemmi::Residue& residue) {
    std::map<char, float> occupancies;
    for (const gemmi::Atom& atom : residue.atoms) {
      if (atom.has_altloc()) occupancies[atom.altloc] = std::max(occupancies[atom.altloc], atom.occ);
    }
    std::vector<gemmi::Atom> atoms = residue.atoms;
    std::ranges::stable_sort(atoms, std::greater{}, [&](const gemmi::Atom& atom) {
      return atom.has_altloc() ? occupancies[atom.altloc] : 2.0F;
    });
    alternates_ += static_cast<int>(occupancies.size() > 1 && !is_one_of(residue.name, waters));
    gemmi::Residue kept = residue.empty_copy();
    if (other_names.contains(kept.name)) kept.name = other_names.at(kept.name);
    selenium_ += static_cast<int>(residue.name == "MSE");
    for (gemmi::Atom& atom : atoms) {
      if (residue.name == "MSE" && atom.name == "SE") atom.name = "SD";
      if (!atom.is_hydrogen() && kept.find_atom(atom.name, '*') == nullptr) kept.atoms.push_back(atom);
    }
    return kept;
  }

  void add(const gemmi::Residue& residue, const std::string& label, bool leads_on) {
    const bool is_amino_acid = side_chains.contains(residue.name);
    const bool is_linked =
        previous_ && !is_last_of_chain(*previous_) && link_between(*previous_, residue) <= longest_link;
    // A free amino acid is a ligand.
    const bool is_free = residue.het_flag == 'H' && is_amino_acid && !is_linked && is_last_of_chain(residue);
    if (is_one_of(residue.name, waters)) {
      ++waters_;
    } else if ((is_amino_acid && !is_free) || is_one_of(residue.name, other_links)) {
      check(residue, label);
      write(residue);
    } else if (is_linked || leads_on) {
      modified_.push_back(label);
    } else {
      (is_one_of(residue.name, leave_out_) || is_one_of("all", leave_out_) ? left_out_ : ligands_)
          .insert(printable(residue.name));
    }
  }

  void check(const gemmi::Residue& residue, const std::string& label) {
    if (side_chains.contains(residue.name)) {
      Strings missing = words("N CA C O " + side_chains.at(residue.name));
      std::erase_if(missing, [&](const std::string& name) { return has_atom(residue, name); });
      if (!missing.empty()) incomplete_.push_back(label + " lacks " + join(missing, " "));
    }
    if (previous_ && side_chains.contains(previous_->name) && is_last_of_chain(*previous_)) previous_.reset();
    if (previous_ && link_between(*previous_, residue) > longest_link) gaps_.push_back("before " + label);
  }

  // Chains get letters of their own, since mmCIF's names may be too long for PDB.
  void write(const gemmi::Residue& residue) {
    if (!previous_ && result_.chains++ > 0) result_.pdb += "TER\n";
    for (const gemmi::Atom& atom : residue.atoms) {
      result_.pdb += fmt::format(
          "ATOM  {:5} {:<4} {:<4}{}{:4}{}   {:8.3f}{:8.3f}{:8.3f}  1.00  0.00\n", ++atoms_ % 100'000,
          (atom.name.size() < 4 ? " " : "") + atom.name, fmt::format("{:>3}", residue.name),
          static_cast<char>('A' + (result_.chains - 1) % 26), residue.seqid.num.value % 10'000,
          residue.seqid.icode, atom.pos.x, atom.pos.y, atom.pos.z);
    }
    if (const gemmi::Atom* sulphur = residue.find_atom("SG", '*')) {
      for (const auto& [chain, other] : sulphurs_) {
        result_.has_bridged_chains |= chain != result_.chains && other.dist(sulphur->pos) < longest_disulfide;
      }
      sulphurs_.emplace_back(result_.chains, sulphur->pos);
    }
    ++result_.residues;
    previous_ = residue;
  }

  void require_sound() const {
    if (!modified_.empty()) {
      fail(Fault::usage, "the force fields have no such residue of a chain: " + first_few(modified_),
           "replace it by its standard parent, as PDBFixer does; or bring your own run input (.tpr)");
    }
    if (result_.residues == 0) {
      fail(Fault::usage, "it holds no protein",
           "give a PDB or mmCIF file, a run of alphafold, or a run input (.tpr)");
    }
    if (!incomplete_.empty()) {
      fail(Fault::usage, "atoms are missing: " + first_few(incomplete_), modelling_hint);
    }
    if (!gaps_.empty()) {
      fail(Fault::usage, "a chain has a gap, over which GROMACS would make a bond: " + first_few(gaps_),
           modelling_hint);
    }
    if (!ligands_.empty()) {
      const Strings names(ligands_.begin(), ligands_.end());
      fail(Fault::usage, "there are no parameters for its ligands or bound ions: " + join(names, ", "),
           "simulate without them: --leave-out " + join(names, ",") +
               "; or parameterise them, and bring your own run input (.tpr)");
    }
  }

  const Strings& leave_out_;
  StartStructure result_;
  std::optional<gemmi::Residue> previous_;                 // in its chain
  std::vector<std::pair<int, gemmi::Position>> sulphurs_;  // with their chains
  int atoms_ = 0;
  int waters_ = 0;
  int alternates_ = 0;
  int selenium_ = 0;
  std::set<std::string> ligands_;
  std::set<std::string> left_out_;
  Strings modified_;
  Strings incomplete_;
  Strings gaps_;
};

}  // namespace

StartStructure read_start_structure(const fs::path& file, const Strings& leave_out) {
  return at_place(file.string(), [&] {
    const gemmi::Structure structure = parse(file);
    Cleaner cleaner(leave_out);
    for (const gemmi::Chain& chain :
         structure.models.empty() ? std::vector<gemmi::Chain>{} : structure.models.front().chains) {
      cleaner.add(chain);
    }
    StartStructure result = cleaner.finish();
    if (structure.models.size() > 1) {
      result.changes.push_back(
          fmt::format("only the first of its {} models is taken", structure.models.size()));
    }
    return result;
  });
}

}  // namespace molrun::analysis
