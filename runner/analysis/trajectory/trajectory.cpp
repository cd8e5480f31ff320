#include "analysis/trajectory/trajectory.hpp"

#include "analysis/trajectory/residues.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

ReaderSettings reader_settings_for(const Topology& topology, const TrajectoryJob& job) {
  ReaderSettings reader{
      .frames = job.frames, .unwrapping = job.unwrapping, .select_in_frame = job.select_in_frame};
  const auto& selections = job.settings.atoms;
  for (const MeasureKind& kind : job.measures) {
    if (kind.uses_selection()) reader.selection = selections.at("select");
    if (kind.uses_fit()) reader.fit_atoms = selections.at("fit");
    reader.fits = reader.fits || kind.uses_fit();
    reader.has_slow_measure = reader.has_slow_measure || kind.is_slow;
    AtomList& atoms = kind.takes_stored_positions() ? reader.stored_atoms : reader.whole_atoms;
    for (const std::string& key : kind.selection_keys(job.settings)) {
      if (key == "select" || (key == "fit" && kind.uses_fit())) continue;
      const AtomList& own = selections.at(key);
      atoms = both(std::move(atoms),
                   kind.input == MeasureInput::stored_residues ? whole_residues(topology, own) : own);
    }
  }
  if (!reader.fits) reader.fit_atoms = reader.selection;  // for the clusters' structures
  if (reader.fits && reader.fit_atoms.size() < 3) {
    fail(Fault::usage,
         "fitting needs at least three atoms, and the selection has " +
             std::to_string(reader.fit_atoms.size()),
         "select more atoms with --fit, such as Backbone");
  }
  return reader;
}

}  // namespace

TrajectoryResult analyze_trajectory(const Topology& topology, const TrajectoryParts& parts,
                                    const TrajectoryJob& job, Backend& backend) {
  const TrajectoryReader reader(topology, parts, reader_settings_for(topology, job));
  std::vector<std::unique_ptr<Measure>> measures;
  measures.reserve(job.measures.size());
  for (const MeasureKind& kind : job.measures) {
    measures.push_back(kind.create({reader, job.settings, backend, job.free_bytes}));
  }
  const auto new_consumers = [&] {
    std::vector<FrameConsumer> consumers;
    for (std::size_t i = 0; i < measures.size(); ++i) {
      consumers.push_back(measures[i]->new_consumer());
      consumers.back().takes_stored_positions = job.measures[i].takes_stored_positions();
    }
    return consumers;
  };
  TrajectoryResult result{.frames = reader.read(backend.threads(), new_consumers, job.progress)};
  for (const auto& measure : measures) {
    result.measures.push_back(measure->finish(result.frames));
    append(result.frames.warnings, result.measures.back().warnings);
  }
  return result;
}

}  // namespace molrun::analysis
