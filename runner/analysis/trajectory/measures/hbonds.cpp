// Hydrogen bonds between nitrogens and oxygens, by distance and angle, as from gmx hbond, and their
// occupancy.
#include <numbers>

#include "analysis/kernels/pair_search.hpp"
#include "analysis/trajectory/occupancy.hpp"
#include "analysis/trajectory/residues.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr std::uint32_t no_donor = UINT32_MAX;

struct HydrogenBondBatch {
  TimeSeries::Rows counts;
  std::vector<Occupancy::Sighting> sightings;  // of a hydrogen and an acceptor
};

// The atoms of one set that can take part.
struct BondPartners {
  AtomList hydrogens;
  AtomList donors;  // one for each hydrogen
  AtomList acceptors;
};

// What each atom of the system can be in a hydrogen bond, as far as it is one of some atoms.
class BondRoles {
 public:
  BondRoles(const Topology& topology, const AtomList& some)
      : is_acceptor_(topology.positions.size()), donor_of_(topology.positions.size(), no_donor) {
    const AtomList atoms = distinct(some);
    const std::vector<Atom> described = describe_atoms(topology, atoms);
    std::vector<char> is_hydrogen(is_acceptor_.size());
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      if (described[i].element == "N" || described[i].element == "O") is_acceptor_[atoms[i]] = 1;
      if (described[i].element == "H") is_hydrogen[atoms[i]] = 1;
    }
    for_each_molecule(topology, [&](const MoleculeKind& kind, std::uint32_t first) {
      for (const auto [a, b] : kind.bonds) {
        if (is_hydrogen[first + a] != 0 && is_acceptor_[first + b] != 0) donor_of_[first + a] = first + b;
        if (is_hydrogen[first + b] != 0 && is_acceptor_[first + a] != 0) donor_of_[first + b] = first + a;
      }
    });
  }

  [[nodiscard]] std::uint32_t donor_of(std::uint32_t hydrogen) const { return donor_of_[hydrogen]; }

  [[nodiscard]] BondPartners among(const AtomList& some) const {
    const AtomList atoms = distinct(some);
    BondPartners partners;
    for (const std::uint32_t atom : atoms) {
      if (is_acceptor_[atom] != 0) partners.acceptors.push_back(atom);
      if (donor_of_[atom] == no_donor || !std::ranges::binary_search(atoms, donor_of_[atom])) continue;
      partners.hydrogens.push_back(atom);
      partners.donors.push_back(donor_of_[atom]);
    }
    return partners;
  }

 private:
  std::vector<char> is_acceptor_;
  AtomList donor_of_;
};

class HydrogenBonds final : public MeasureWith<HydrogenBondBatch> {
 public:
  explicit HydrogenBonds(const MeasureContext& context)
      : topology_(context.reader.topology()),
        first_(context.settings.selected("hbonds")),
        second_(context.settings.selected(context.settings.atoms.contains("hbonds-with") ? "hbonds-with"
                                                                                         : "hbonds")),
        roles_(topology_, both(first_.possible, second_.possible)),
        residues_(topology_, both(first_.possible, second_.possible), true),
        partners_{roles_.among(first_.possible), roles_.among(second_.possible)},
        cutoff_(context.settings.number("hbond-distance", 0.35F)),
        least_cosine_(std::cos(context.settings.number("hbond-angle", 30) * std::numbers::pi_v<float> / 180)),
        kernels_(context.kernels_for_neighbours(partners_[0].hydrogens.size() + partners_[1].hydrogens.size(),
                                                cutoff_)) {
    if (cutoff_ > 1) fail(Fault::usage, "--hbond-distance is over 1 nm", "give it in nm, such as 0.35");
    const auto can_give = [&](std::size_t i) {
      return !partners_[i].donors.empty() && !partners_[1 - i].acceptors.empty();
    };
    if (!can_give(0) && !can_give(1)) {
      fail(Fault::usage,
           "--hbonds: there is no nitrogen or oxygen with a hydrogen, or none to accept its bond",
           "select the hydrogens too, which Backbone and Protein-H lack; a crystal structure has none");
    }
    choose_stand_ins();
  }

  MeasureResults finish(const FramesRead& frames) override {
    MeasureResults results = counts_.results("hbonds", "", frames);
    const std::vector<Occupancy::Total> bonds = occupancy_.ranked();
    AtomList atoms;
    for (const Occupancy::Total& bond : bonds) {
      atoms.insert(atoms.end(), {roles_.donor_of(bond.pair.first), bond.pair.first, bond.pair.second});
    }
    const std::vector<Atom> described = describe_atoms(topology_, atoms);
    Table table{.header = Residues::header("donor ")};
    append(table.header, {"donor", "hydrogen"});
    append(table.header, Residues::header("acceptor "));
    append(table.header, {"acceptor", "frames", "occupancy", "mean distance (nm)"});
    for (std::size_t i = 0; i < bonds.size(); ++i) {
      const auto name = [&](std::size_t k) { return printable(described[3 * i + k].name); };
      const auto residue = [&](std::size_t k) { return residues_.of(atoms[3 * i + k]); };
      Strings& row = table.rows.emplace_back(residues_.cells(residue(0)));
      append(row, {name(0), residues_.is_pooled(atoms[3 * i]) ? "any" : name(1)});
      append(row, residues_.cells(residue(2)));
      append(row, {name(2), std::to_string(bonds[i].frames), bonds[i].share_of(frames.count),
                   bonds[i].mean_distance()});
      if (i >= most_pairs_in_report) continue;
      results.section.table.rows.push_back(
          {fmt::format("{}-{} of {} to {} of {}", name(0), name(1), residues_.label(residue(0)), name(2),
                       residues_.label(residue(2))),
           in_frames(bonds[i].frames, frames)});
    }
    results.files["hbonds.csv"] = std::move(table);
    return results;
  }

 private:
  // One solvent molecule stands for all of its name, and one of a donor's hydrogens there for all of them.
  void choose_stand_ins() {
    stand_in_.resize(topology_.positions.size());
    std::map<std::tuple<std::uint32_t, std::string, bool>, std::uint32_t> firsts;
    const auto choose = [&](const AtomList& atoms, const AtomList& heavy_atoms, bool are_hydrogens) {
      const std::vector<Atom> described = describe_atoms(topology_, heavy_atoms);
      for (std::size_t i = 0; i < atoms.size(); ++i) {
        const std::uint32_t atom = atoms[i];
        stand_in_[atom] =
            residues_.is_pooled(atom)
                ? firsts.try_emplace({residues_.of(atom), described[i].name, are_hydrogens}, atom)
                      .first->second
                : atom;
      }
    };
    for (const BondPartners& partners : partners_) {
      choose(partners.hydrogens, partners.donors, true);
      choose(partners.acceptors, partners.acceptors, false);
    }
  }

  void find(const FramePositions& frame, const BondPartners& giving, const BondPartners& taking,
            std::vector<Occupancy::Sighting>& found) const {
    const PairSearch search = search_between(gathered(frame.all, giving.donors),
                                             gathered(frame.all, taking.acceptors), cutoff_, frame.box);
    std::vector<Vec3> directions(giving.donors.size());
    for (std::size_t point = 0; point < directions.size(); ++point) {
      const std::uint32_t i = search.atoms[point];
      const Vec3 bond =
          nearest_image(frame.all[giving.hydrogens[i]] - frame.all[giving.donors[i]], frame.box);
      directions[point] = 1 / std::max(norm(bond), 1e-6F) * bond;
    }
    for (const auto [from, to] : kernels_.hydrogen_bonds(search, directions, least_cosine_)) {
      const PointPair bond{giving.hydrogens[search.atoms[from]], taking.acceptors[search.atoms[to]]};
      if (roles_.donor_of(bond.first) != bond.second) {
        found.push_back({bond, norm(search.points[to] - search.points[from])});
      }
    }
  }

  void add(const FramePositions& frame, HydrogenBondBatch& batch) const override {
    std::array<BondPartners, 2> own;
    const auto partners_of = [&](const SelectedAtoms& atoms, std::size_t i) -> const BondPartners& {
      return frame.dynamic.contains(atoms.key) ? own[i] = roles_.among(atoms.in(frame)) : partners_[i];
    };
    const BondPartners& first = partners_of(first_, 0);
    const BondPartners& second = partners_of(second_, 1);
    const std::size_t before = batch.sightings.size();
    find(frame, first, second, batch.sightings);
    if (first_.key != second_.key) {
      find(frame, second, first, batch.sightings);
      Occupancy::keep_closest(batch.sightings, before);  // the two sets may overlap
    }
    batch.counts.add(frame.time, static_cast<double>(batch.sightings.size() - before));
    for (auto& [bond, distance] : std::span(batch.sightings).subspan(before)) {
      bond = {stand_in_[bond.first], stand_in_[bond.second]};
    }
    Occupancy::keep_closest(batch.sightings, before);
  }

  void merge(HydrogenBondBatch& batch) override {
    counts_.append(batch.counts);
    occupancy_.add(batch.sightings);
  }

  const Topology& topology_;
  SelectedAtoms first_;
  SelectedAtoms second_;
  BondRoles roles_;
  Residues residues_;
  std::array<BondPartners, 2> partners_;  // of all atoms that the two selections can have
  float cutoff_;
  float least_cosine_;
  Kernels& kernels_;
  AtomList stand_in_;  // for each atom, the one under which its bonds are counted
  TimeSeries counts_{{"Hydrogen bonds", time_label, "Number"}};
  Occupancy occupancy_;
};

}  // namespace

MeasureKind hbonds_measure() {
  return {.options = {{"hbonds", OptionType::selection,
                       "Hydrogen bonds among these atoms, and how often each is present"},
                      {"hbonds-with", OptionType::selection,
                       "Count only hydrogen bonds between the atoms of --hbonds and these atoms"},
                      {"hbond-distance", OptionType::length,
                       "The longest donor-acceptor distance of a hydrogen bond. The default is 0.35"},
                      {"hbond-angle", OptionType::angle,
                       "The largest hydrogen-donor-acceptor angle of a hydrogen bond. The default is 30"}},
          .input = MeasureInput::stored,
          .takes_dynamic = true,
          .instead_of_select = "give the atoms to --hbonds itself",
          .create = create_measure<HydrogenBonds>};
}

}  // namespace molrun::analysis
