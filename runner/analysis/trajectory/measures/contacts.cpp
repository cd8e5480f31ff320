// The contacts between two selections and their shortest distance, as from gmx mindist, and which residues
// make the contacts.
#include "analysis/trajectory/box_tree.hpp"
#include "analysis/trajectory/residue_contacts.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"

namespace molrun::analysis {
namespace {

struct ContactBatch {
  TimeSeries::Rows counts;
  TimeSeries::Rows distances;
  std::vector<Occupancy::Sighting> sightings;
};

// For sets that are out of the cut-off's reach. Atoms that both have count for the first alone.
std::optional<float> distance_apart(const FramePositions& frame, const AtomList& first, AtomList second) {
  const AtomList sorted = distinct(first);
  std::erase_if(second, [&](std::uint32_t atom) { return std::ranges::binary_search(sorted, atom); });
  if (first.empty() || second.empty()) return std::nullopt;
  const auto tree_of = [&](const AtomList& atoms) {
    std::vector<Vec3> points = gathered(frame.all, atoms);
    for (Vec3& point : points) point = image_near(frame.all[first[0]], point, frame.box);
    return BoxTree(std::move(points));
  };
  return tree_of(first).distance_to(tree_of(second), neighbouring_images(frame.box, 2));
}

class SelectionContacts final : public MeasureWith<ContactBatch> {
 public:
  explicit SelectionContacts(const MeasureContext& context)
      : first_(context.settings.selected("contacts", 0)),
        second_(context.settings.selected("contacts", 1)),
        cutoff_(context.settings.number("contact-cutoff", 0.6F)),
        contacts_(context, first_.possible, second_.possible, cutoff_),
        counts_({fmt::format("Contacts within {:g} nm", cutoff_), time_label, "Pairs of atoms"}) {}

  MeasureResults finish(const FramesRead& frames) override {
    MeasureResults results = counts_.results("contacts", "", frames);
    const SeriesSummary shortest = distances_.summarise(frames);
    add_summary(results, "mindist", "shortest distance, ", "nm", shortest, frames);
    results.files["mindist.xvg"] = distances_.xvg();
    results.section.plots["mindist"] = plot_over_time("Shortest distance (nm)", {shortest.outline}, frames);
    contacts_.report(results, "contacts", frames);
    return results;
  }

 private:
  void add(const FramePositions& frame, ContactBatch& batch) const override {
    const std::size_t before = batch.sightings.size();
    const std::size_t count = contacts_.find(frame, first_.in(frame), second_.in(frame), batch.sightings);
    batch.counts.add(frame.time, static_cast<double>(count));
    if (count > 0) {
      const auto own = std::span(batch.sightings).subspan(before);
      batch.distances.add(frame.time, std::ranges::min(own, {}, &Occupancy::Sighting::distance).distance);
    } else if (const auto distance = distance_apart(frame, first_.in(frame), second_.in(frame))) {
      batch.distances.add(frame.time, *distance);
    }
  }

  void merge(ContactBatch& batch) override {
    counts_.append(batch.counts);
    distances_.append(batch.distances);
    contacts_.count(batch.sightings);
  }

  SelectedAtoms first_;
  SelectedAtoms second_;
  float cutoff_;
  ResidueContacts contacts_;
  TimeSeries counts_;
  TimeSeries distances_{{"Shortest distance", time_label, "Distance (nm)"}};
};

}  // namespace

MeasureKind contacts_measure() {
  return {.options =
              {{"contacts", OptionType::selection_pair,
                "Residue contacts between two selections: how often each occurs, and the shortest distance"},
               {"contact-cutoff", OptionType::length,
                "For --contacts, atoms within this distance are in contact. The default is 0.6"}},
          .input = MeasureInput::stored,
          .is_slow = true,
          .takes_dynamic = true,
          .instead_of_select = "give both sets of atoms to --contacts itself",
          .create = create_measure<SelectionContacts>};
}

}  // namespace molrun::analysis
