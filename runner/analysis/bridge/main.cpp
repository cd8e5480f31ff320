// molrun-gromacs: all that molrun asks of libgromacs. It is a program of its own because that library ends
// the process on bad input, takes 10 ms to load, and need not be there.
//
//   molrun-gromacs topology FILE RELEASE_YEAR INDEX_FILE [SELECTION...]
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
#include <filesystem>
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

MoleculeKind kind_of(const gmx_moltype_t& type) {
  MoleculeKind kind{
      {}, links_of(type.ilist, IF_CHEMBOND), links_of(type.ilist, IF_VSITE | IF_CONSTRAINT | IF_BOND)};
  for (int i = 0; i < type.atoms.nr; ++i) {
    const t_atom& atom = type.atoms.atom[i];
    const t_resinfo& residue = type.atoms.resinfo[atom.resind];
    kind.atoms.push_back({*type.atoms.atomname[i], *residue.name, residue.nr, index_of(atom.resind),
                          static_cast<float>(atom.m)});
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

AtomList select(gmx_mtop_t& system, const std::string& index_file, const std::string& text) {
  static gmx_ana_indexgrps_t* groups = nullptr;  // making them takes longer than most selections do
  const std::string subject = "the selection '" + text + "'";
  try {
    gmx::SelectionCollection collection;
    collection.setReferencePosType("atom");
    collection.setOutputPosType("atom");
    const gmx::SelectionList found = collection.parseFromString(text);
    if (found.size() != 1) throw Refusal(subject + " is none, or several", "give one; 'or' joins two");
    if (groups == nullptr && collection.requiresIndexGroups()) {
      gmx_ana_indexgrps_init(&groups, &system, index_file.empty() ? nullptr : index_file.c_str());
    }
    collection.setTopology(&system, system.natoms);
    collection.setIndexGroups(groups);
    collection.compile();
    if (found[0].isDynamic() || !found[0].hasOnlyAtoms()) {
      throw Refusal(subject + " is not a fixed set of atoms", not_fixed_hint);
    }
    return {found[0].atomIndices().begin(), found[0].atomIndices().end()};
  } catch (const gmx::GromacsException& error) {
    throw Refusal(subject + " is not understood: " + gmx::formatExceptionMessageToString(error),
                  hint_for(groups));
  }
}

Topology read_topology(const std::string& file, const std::string& index_file,
                       const std::vector<std::string>& selections) {
  static gmx_mtop_t system;
  bool has_bonds = false;
  PbcType periodicity{};
  rvec* positions = nullptr;
  matrix box{};
  readConfAndTopology(file.c_str(), &has_bonds, &system, &periodicity, &positions, nullptr, box);

  Topology topology;
  for (gmx_moltype_t& type : system.moltype) {
    if (!type.atoms.haveMass) guess_masses(type.atoms);
    topology.kinds.push_back(kind_of(type));
  }
  for (const gmx_molblock_t& block : system.molblock) {
    topology.blocks.push_back({index_of(block.type), index_of(block.nmol)});
  }
  for (int i = 0; i < system.natoms; ++i) topology.positions.push_back(vector_of(positions[i]));
  topology.box = {vector_of(box[0]), vector_of(box[1]), vector_of(box[2])};
  topology.periodicity = has_bonds ? c_pbcTypeNames[periodicity] : "xyz";
  for (const std::string& text : selections) topology.selections.push_back(select(system, index_file, text));
  return topology;
}

// Frames without a time get their number for one.
void convert(const std::string& from, const std::string& to) {
  gmx_output_env_t* settings = nullptr;
  output_env_init_default(&settings);
  t_trxstatus* in = nullptr;
  t_trxstatus* out = open_trx(to.c_str(), "w");
  t_trxframe frame{};
  bool has_frame = read_first_frame(settings, &in, from.c_str(), &frame, TRX_NEED_X);
  for (int number = 0; has_frame; ++number, has_frame = read_next_frame(settings, in, &frame)) {
    if (!frame.bTime) frame.time = static_cast<real>(number);
    write_trxframe(out, &frame, nullptr);
  }
  close_trx(out);
}

int serve(const std::vector<std::string>& args, std::string& reply) {
  try {
    if (args.size() == 3 && args[0] == "convert") {
      convert(args[1], args[2]);
    } else if (args.size() >= 4 && args[0] == "topology") {
      // The library tries its luck with some files of later releases, and then takes them for damaged.
      if (std::stoi(args[2]) > GMX_VERSION / 10000) return wire::too_new;
      reply = wire::encode(read_topology(args[1], args[3], {args.begin() + 4, args.end()}));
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
  const int code = molrun::analysis::serve({argv + 1, argv + argc}, reply);
  const bool is_sent = out != nullptr && std::fwrite(reply.data(), 1, reply.size(), out) == reply.size() &&
                       std::fclose(out) == 0;
  std::_Exit(is_sent ? code : 1);  // there is no point in freeing a million atoms
}
