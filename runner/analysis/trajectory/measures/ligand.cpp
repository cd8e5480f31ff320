// How a ligand moves in its receptor: its RMSD after a fit on the receptor, and the residues that it touches.
#include "analysis/superposition.hpp"
#include "analysis/trajectory/residue_contacts.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr float touching_distance = 0.4F;  // of heavy atoms

struct LigandBatch {
  TimeSeries::Rows rmsds;
  std::vector<Occupancy::Sighting> sightings;
  std::size_t frames_in_contact = 0;
};

template <typename Test>
AtomList atoms_where(const Topology& topology, const AtomList& atoms, const Test& test) {
  const std::vector<Atom> described = describe_atoms(topology, atoms);
  AtomList some;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (test(described[i])) some.push_back(atoms[i]);
  }
  return some;
}

bool is_heavy_atom(const Atom& atom) { return atom.element != "H" && atom.mass != 0; }

// A ligand that is a peptide is a part of the group Protein.
AtomList receptor_in(const MeasureContext& context) {
  const AtomList ligand = distinct(context.settings.atoms.at("ligand"));
  AtomList receptor =
      atoms_where(context.reader.topology(), context.settings.atoms.at("receptor"), is_heavy_atom);
  std::erase_if(receptor, [&](std::uint32_t atom) { return std::ranges::binary_search(ligand, atom); });
  if (receptor.size() < 3) {
    fail(Fault::usage, "--ligand: no receptor is left once the ligand's atoms are taken out",
         "select the receptor with --receptor");
  }
  return receptor;
}

AtomList fit_atoms_in(const Topology& topology, const AtomList& receptor) {
  AtomList backbone = atoms_where(topology, receptor, [](const Atom& atom) {
    return atom.name == "N" || atom.name == "CA" || atom.name == "C";
  });
  if (backbone.size() < 3) return receptor;
  return backbone;
}

class LigandMotion final : public MeasureWith<LigandBatch> {
 public:
  explicit LigandMotion(const MeasureContext& context)
      : ligand_(context.reader.weighted(context.settings.atoms.at("ligand"))),
        heavy_atoms_(atoms_where(context.reader.topology(), ligand_.indices, is_heavy_atom)),
        receptor_(receptor_in(context)),
        fit_atoms_(context.reader.weighted(fit_atoms_in(context.reader.topology(), receptor_))),
        contacts_(context, heavy_atoms_, receptor_, touching_distance) {}

  MeasureResults finish(const FramesRead& frames) override {
    MeasureResults results = rmsds_.results("ligand-rmsd", "nm", frames);
    results.metrics["ligand_bound"] =
        static_cast<double>(frames_in_contact_) / static_cast<double>(frames.count);
    results.section.table.rows.push_back({"touches the receptor", in_frames(frames_in_contact_, frames)});
    contacts_.report(results, "ligand-contacts", frames);
    return results;
  }

 private:
  void add(const FramePositions& frame, LigandBatch& batch) const override {
    const Fit fit =
        fit_onto(fit_atoms_.reference, gathered(frame.all, fit_atoms_.indices), fit_atoms_.masses);
    std::vector<Vec3> positions = gathered(frame.all, ligand_.indices);
    for (Vec3& position : positions) position = fit.apply(position);
    batch.rmsds.add(frame.time, rmsd_between(positions, ligand_.reference, ligand_.masses));
    if (contacts_.find(frame, heavy_atoms_, receptor_, batch.sightings) > 0) ++batch.frames_in_contact;
  }

  void merge(LigandBatch& batch) override {
    rmsds_.append(batch.rmsds);
    contacts_.count(batch.sightings);
    frames_in_contact_ += std::exchange(batch.frames_in_contact, 0);
  }

  WeightedAtoms ligand_;
  AtomList heavy_atoms_;
  AtomList receptor_;
  WeightedAtoms fit_atoms_;
  ResidueContacts contacts_;
  TimeSeries rmsds_{{"Ligand's RMSD in its receptor", time_label, "RMSD (nm)"}};
  std::size_t frames_in_contact_ = 0;
};

}  // namespace

MeasureKind ligand_measure() {
  return {.options = {{"ligand", OptionType::selection,
                       "RMSD of this ligand after fitting on the receptor, and the residues that it touches"},
                      {"receptor", OptionType::selection,
                       "The molecule that --ligand binds to. The default is Protein", "Protein"}},
          .input = MeasureInput::whole,
          .instead_of_select = "name what the ligand binds to with --receptor",
          .create = create_measure<LigandMotion>};
}

}  // namespace molrun::analysis
