#include "analysis/trajectory/residue_contacts.hpp"

#include "analysis/kernels/pair_search.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {

ResidueContacts::ResidueContacts(const MeasureContext& context, const AtomList& first, const AtomList& second,
                                 float cutoff)
    : residues_(context.reader.topology(), both(first, second), true),
      cutoff_(cutoff),
      kernels_(context.kernels_for_neighbours(std::min(first.size(), second.size()), cutoff)) {}

std::size_t ResidueContacts::find(const FramePositions& frame, const AtomList& first, const AtomList& second,
                                  std::vector<Occupancy::Sighting>& sightings) const {
  if (volume(frame.box) > 0 && cutoff_ > longest_cutoff(frame.box)) {
    fail(Fault::usage,
         fmt::format("a cut-off of {:g} is beyond half the box, where atoms would count twice", cutoff_),
         fmt::format("give it in nm, and at most {:.2f}", std::floor(100 * longest_cutoff(frame.box)) / 100));
  }
  // The search is quicker around the smaller set.
  const bool is_swapped = second.size() < first.size();
  const AtomList& centres = is_swapped ? second : first;
  const AtomList& others = is_swapped ? first : second;
  const PairSearch search =
      search_between(gathered(frame.all, centres), gathered(frame.all, others), cutoff_, frame.box);
  const std::size_t before = sightings.size();
  std::size_t count = 0;
  for (const auto [a, b] : kernels_.close_pairs(search)) {
    const std::uint32_t centre = centres[search.atoms[a]];
    const std::uint32_t other = others[search.atoms[b]];
    if (centre == other) continue;
    ++count;
    const PointPair pair{residues_.of(is_swapped ? other : centre),
                         residues_.of(is_swapped ? centre : other)};
    const float distance = norm(search.points[b] - search.points[a]);
    if (sightings.size() > before && sightings.back().pair == pair) {
      sightings.back().distance = std::min(sightings.back().distance, distance);
    } else {
      sightings.push_back({pair, distance});
    }
  }
  Occupancy::keep_closest(sightings, before);
  return count;
}

void ResidueContacts::report(MeasureResults& results, const std::string& name,
                             const FramesRead& frames) const {
  Table table{.header = Residues::header()};
  append(table.header, Residues::header("partner "));
  append(table.header, {"frames", "occupancy", "mean distance (nm)"});
  for (const Occupancy::Total& total : occupancy_.ranked()) {
    const auto [first, second] = total.pair;
    if (first == second) continue;
    Strings& row = table.rows.emplace_back(residues_.cells(first));
    append(row, residues_.cells(second));
    append(row, {std::to_string(total.frames), total.share_of(frames.count), total.mean_distance()});
    if (table.rows.size() > most_pairs_in_report) continue;
    results.section.table.rows.push_back(
        {fmt::format("{} and {}", residues_.label(first), residues_.label(second)),
         in_frames(total.frames, frames)});
  }
  results.files[name + ".csv"] = std::move(table);
}

}  // namespace molrun::analysis
