// molrun-gromacs: all that molrun asks of libgromacs. It is a program of its own because that library ends
// the process on bad input, takes 10 ms to load, and need not be there.
//
//   molrun-gromacs topology FILE RELEASE_YEAR INDEX_FILE [SELECTION...]
//   molrun-gromacs select FILE ATOMS_IN_A_FRAME INDEX_FILE SELECTION...
//   molrun-gromacs convert TRAJECTORY TRR_FILE
#include <dlfcn.h>
#include <gromacs/fileio/confio.h>
#include <gromacs/fileio/oenv.h>
#include <gromacs/fileio/trxio.h>
#include <gromacs/pbcutil/pbc.h>
#include <gromacs/selection/indexutil.h>
#include <gromacs/selection/selection.h>
#include <gromacs/selection/selectioncollection.h>
#include <gromacs/topology/atomprop.h>
#include <gromacs/topology/ifunc.h>
#include <gromacs/topology/topology.h>
#include <gromacs/trajectory/trajectoryframe.h>
#include <gromacs/utility/baseversion.h>
#include <gromacs/utility/exceptions.h>
#include <gromacs/utility/programcontext.h>
#include <gromacs/version.h>
#include <unistd.h>

#include <cstdio>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>

#include "analysis/bridge/wire.hpp"

namespace molrun::analysis {
namespace {

struct Refusal : std::exception {
  Refusal(const std::string& message, const std::string& hint) : text(message + '\0' + hint) {}
  std::string text;
};

std::uint32_t index_of(int number) { return static_cast<std::uint32_t>(number); }

Vec3 vector_of(const real* v) {
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

// Tells the library where its tables of residues and masses are: above the file that it was loaded from.
class Installation : public gmx::IProgramContext {
 public:
  Installation() {
    Dl_info library{};
    std::error_code ignored;
    if (::dladdr(gmx_version(), &library) != 0) {
      prefix_ = std::filesystem::canonical(library.dli_fname, ignored);
    }
    while (prefix_.has_filename() && !exists(prefix_ / "share/gromacs/top", ignored)) {
      prefix_ = prefix_.parent_path();
    }
  }

  [[nodiscard]] gmx::InstallationPrefixInfo installationPrefix() const override {
    return {prefix_.c_str(), false};
  }
  [[nodiscard]] const char* programName() const override { return "molrun"; }
  [[nodiscard]] const char* displayName() const override { return "molrun"; }
  [[nodiscard]] const char* commandLine() const override { return ""; }
  [[nodiscard]] decltype(gmx::getProgramContext().fullBinaryPath()) fullBinaryPath() const override {
    return "";
  }

 private:
  std::filesystem::path prefix_;
};

// By their names, as the gmx tools do.
void guess_masses(t_atoms& atoms) {
  AtomProperties properties;
  std::map<std::pair<std::string, std::string>, real> known;
  for (int i = 0; i < atoms.nr; ++i) {
    const auto [entry, is_new] =
        known.try_emplace({*atoms.resinfo[atoms.atom[i].resind].name, *atoms.atomname[i]});
    auto& [names, mass] = *entry;
    if (is_new && !properties.setAtomProperty(epropMass, names.first, names.second, &mass)) mass = NAN;
    atoms.atom[i].m = mass;
  }
  atoms.haveMass = true;
}

// The box of a structure from the PDB is its crystal's cell, in which it touches its neighbours.
bool has_crystal_cell(const std::string& file) {
  if (std::filesystem::path(file).extension() != ".pdb") return false;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line) && line.rfind("ATOM", 0) != 0;) {
    const std::size_t group =
        line.rfind("CRYST1", 0) == 0 ? line.find_first_not_of(" \r", 55) : std::string::npos;
    if (line.rfind("EXPDTA", 0) == 0 ||
        (group < 66 && line.compare(group, 4, "P 1 ") != 0 && line.size() > group + 4)) {
      return true;
    }
  }
  return false;
}

// Each interaction links its first atom to its others.
std::vector<Link> links_of(const InteractionLists& lists, unsigned flags) {
  std::vector<Link> links;
  for (const auto& list : extractILists(lists, static_cast<int>(flags))) {
    const std::size_t stride = index_of(ilistStride(list));
    for (std::size_t at = 0; at < list.iatoms.size(); at += stride) {
      for (std::size_t i = 2; i < stride; ++i) {
        links.push_back({index_of(list.iatoms[at + 1]), index_of(list.iatoms[at + i])});
      }
    }
  }
  return links;
}

// pdb2gmx keeps a chain's id only in its molecule's name, as in Protein_chain_B.
char chain_of(const gmx_moltype_t& type, const t_resinfo& residue) {
  const std::string_view name = type.name == nullptr ? "" : *type.name;
  const std::size_t at = name.find("_chain_");
  const char id = at != std::string_view::npos && at + 8 == name.size() ? name.back() : residue.chainid;
  return std::isalnum(static_cast<unsigned char>(id)) != 0 ? id : ' ';
}

MoleculeKind kind_of(const gmx_moltype_t& type) {
  MoleculeKind kind{
      {}, links_of(type.ilist, IF_CHEMBOND), links_of(type.ilist, IF_VSITE | IF_CONSTRAINT | IF_BOND)};
  for (int i = 0; i < type.atoms.nr; ++i) {
    const t_atom& atom = type.atoms.atom[i];
    const t_resinfo& residue = type.atoms.resinfo[atom.resind];
    kind.atoms.push_back({*type.atoms.atomname[i], *residue.name, residue.nr, index_of(atom.resind),
                          static_cast<float>(atom.m), atom.elem, chain_of(type, residue)});
  }
  return kind;
}

std::string hint_for(gmx_ana_indexgrps_t* groups) {
  std::string hint = "use the syntax of 'gmx help selections', as in 'resname SOL and name OW'";
  gmx_ana_index_t atoms{};
  std::string name;
  for (int i = 0; groups != nullptr && gmx_ana_indexgrps_extract(&atoms, &name, groups, i); ++i) {
    hint += (i == 0 ? ", or a group's name or number: " : ", ") + std::to_string(i) + " " + name;
    gmx_ana_index_deinit(&atoms);
  }
  return hint;
}

// A topology file as libgromacs has read it, and selections of its atoms. Nothing is ever freed.
class System {
 public:
  System(const std::string& file, std::string index_file) : index_file_(std::move(index_file)) {
    readConfAndTopology(file.c_str(), &has_bonds_, molecules_, &periodicity_, &positions_, nullptr, box_);
    if (has_crystal_cell(file)) std::memset(box_, 0, sizeof box_);
    for (gmx_moltype_t& type : molecules_->moltype) {
      if (!type.atoms.haveMass) guess_masses(type.atoms);
    }
  }

  Topology topology(const std::vector<std::string>& selections) {
    Topology topology;
    for (const gmx_moltype_t& type : molecules_->moltype) topology.kinds.push_back(kind_of(type));
    for (const gmx_molblock_t& block : molecules_->molblock) {
      topology.blocks.push_back({index_of(block.type), index_of(block.nmol)});
    }
    for (int i = 0; i < molecules_->natoms; ++i) topology.positions.push_back(vector_of(positions_[i]));
    topology.box = {vector_of(box_[0]), vector_of(box_[1]), vector_of(box_[2])};
    topology.periodicity = has_bonds_ ? c_pbcTypeNames[periodicity_] : "xyz";
    for (const std::string& text : selections) {
      const gmx::Selection found = compile(text, molecules_->natoms);
      topology.selections.push_back(
          {{found.atomIndices().begin(), found.atomIndices().end()}, found.isDynamic()});
    }
    return topology;
  }

  // Answers each frame on stdin with the atoms that the selections have in it.
  void follow_frames(const std::vector<std::string>& texts, int atoms, FILE* out) {
    std::vector<gmx::Selection> selections;
    selections.reserve(texts.size());
    for (const std::string& text : texts) selections.push_back(compile(text, atoms));
    for (std::size_t i = 0; i < texts.size() && atoms < molecules_->natoms; ++i) {
      AtomList with_all =
          evaluate(compile(texts[i], molecules_->natoms), texts.size() + i, molecules_->natoms);
      with_all.erase(std::lower_bound(with_all.begin(), with_all.end(), index_of(atoms)), with_all.end());
      if (with_all != evaluate(selections[i], i, atoms)) {
        throw Refusal("it depends on atoms that were not saved", "");
      }
    }
    std::fputc(wire::ready, out);
    std::fflush(out);
    for (wire::FrameStart start; std::fread(&start, sizeof start, 1, stdin) == 1;) {
      if (std::fread(positions_, sizeof(rvec), index_of(atoms), stdin) != start.atoms) return;
      std::memcpy(box_, &start.box, sizeof box_);
      for (std::size_t i = 0; i < selections.size(); ++i) {
        const AtomList found = evaluate(selections[i], i, atoms);
        const auto count = static_cast<std::uint32_t>(found.size());
        std::fwrite(&count, sizeof count, 1, out);
        std::fwrite(found.data(), sizeof count, count, out);
      }
      std::fflush(out);
    }
  }

 private:
  // On the present positions and box. `place` counts the selections in the order of their compiling.
  AtomList evaluate(const gmx::Selection& selection, std::size_t place, int atoms) {
    t_trxframe frame{};
    frame.natoms = atoms;
    frame.bX = true;
    frame.x = positions_;
    std::memcpy(frame.box, box_, sizeof box_);
    t_pbc periodic{};
    const bool is_periodic = box_[0][0] > 0;
    if (is_periodic) set_pbc(&periodic, box_[2][2] > 0 ? PbcType::Xyz : PbcType::XY, box_);
    collections_[place].evaluate(&frame, is_periodic ? &periodic : nullptr);
    return {selection.atomIndices().begin(), selection.atomIndices().end()};
  }

  // Only the first `atoms` can be selected.
  gmx::Selection compile(const std::string& text, int atoms) {
    const std::string subject = "the selection '" + text + "'";
    try {
      gmx::SelectionCollection& collection = collections_.emplace_back();
      collection.setReferencePosType("atom");
      collection.setOutputPosType("atom");
      const gmx::SelectionList found = collection.parseFromString(text);
      if (found.size() != 1) throw Refusal(subject + " is none, or several", "give one; 'or' joins two");
      if (groups_ == nullptr && collection.requiresIndexGroups()) {
        gmx_ana_indexgrps_init(&groups_, molecules_, index_file_.empty() ? nullptr : index_file_.c_str());
      }
      collection.setTopology(molecules_, atoms);
      collection.setIndexGroups(groups_);
      collection.compile();
      if (!found[0].hasOnlyAtoms()) {
        throw Refusal(subject + " gives centres, and not atoms",
                      "leave out the 'com of' or 'cog of' in front");
      }
      return found[0];
    } catch (const gmx::GromacsException& error) {
      throw Refusal(subject + " is not understood: " + gmx::formatExceptionMessageToString(error),
                    hint_for(groups_));
    }
  }

  std::string index_file_;
  gmx_mtop_t* molecules_ = new gmx_mtop_t;
  bool has_bonds_ = false;
  PbcType periodicity_{};
  rvec* positions_ = nullptr;
  matrix box_{};
  gmx_ana_indexgrps_t* groups_ = nullptr;  // making them takes longer than most selections do
  std::deque<gmx::SelectionCollection> collections_;
};

// Frames without a time get their number for one.
void convert(const std::string& from, const std::string& to) {
  gmx_output_env_t* settings = nullptr;
  output_env_init_default(&settings);
  t_trxstatus* in = nullptr;
  t_trxstatus* out = open_trx(to.c_str(), "w");
  t_trxframe frame{};
  const bool is_crystal = has_crystal_cell(from);
  bool has_frame = read_first_frame(settings, &in, from.c_str(), &frame, TRX_NEED_X);
  for (int number = 0; has_frame; ++number, has_frame = read_next_frame(settings, in, &frame)) {
    if (!frame.bTime) frame.time = static_cast<real>(number);
    if (is_crystal) std::memset(frame.box, 0, sizeof frame.box);
    write_trxframe(out, &frame, nullptr);
  }
  close_trx(out);
}

int serve(const std::vector<std::string>& args, FILE* out, std::string& reply) {
  try {
    if (args.size() == 3 && args[0] == "convert") {
      convert(args[1], args[2]);
    } else if (args.size() >= 4 && args[0] == "topology") {
      // The library tries its luck with some files of later releases, and then takes them for damaged.
      if (std::stoi(args[2]) > GMX_VERSION / 10000) return wire::too_new;
      reply = wire::encode(System(args[1], args[3]).topology({args.begin() + 4, args.end()}));
    } else if (args.size() >= 5 && args[0] == "select") {
      System(args[1], args[3]).follow_frames({args.begin() + 4, args.end()}, std::stoi(args[2]), out);
    } else {
      throw Refusal("this is a part of molrun", "see: molrun analyze trajectory --help");
    }
    return 0;
  } catch (const Refusal& refusal) {
    reply = refusal.text;
    return wire::refused;
  } catch (const std::exception& error) {
    gmx::printFatalErrorMessage(stderr, error);
    return 1;
  }
}

}  // namespace
}  // namespace molrun::analysis

int main(int argc, char** argv) {
  // libgromacs talks on stdout too.
  FILE* out = ::fdopen(::dup(STDOUT_FILENO), "w");
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  const molrun::analysis::Installation installation;
  gmx::setProgramContext(&installation);
  std::string reply;
  const int code = molrun::analysis::serve({argv + 1, argv + argc}, out, reply);
  const bool is_sent = out != nullptr && std::fwrite(reply.data(), 1, reply.size(), out) == reply.size() &&
                       std::fclose(out) == 0;
  std::_Exit(is_sent ? code : 1);  // there is no point in freeing a million atoms
}
