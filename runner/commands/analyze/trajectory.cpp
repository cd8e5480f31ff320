#include "commands/analyze/trajectory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/machine.hpp"
#include "report/analyses/trajectory_report.hpp"
#include "support/console.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"

namespace molrun::commands {
namespace {

void reject_range_with_dash(const std::string& option, const std::string& selection) {
  if (contains(selection, "-") &&
      Pattern(R"(\b(?:res(?:id|nr|idue|index)|atomnr|mol(?:index|ecule))\s[\s\d]*\d\s*-\s*\d)",
              Pattern::Use::match)
          .matches(selection)) {
    fail(Fault::usage, "--" + option + ": GROMACS would take that dash for a minus sign",
         "write a range as: 1 to 10");
  }
}

// The syntax would take the name of a group such as C-alpha for a subtraction.
std::string in_gromacs_syntax(const std::string& selection) {
  static const Pattern odd_name(R"(^\w*[-+&!.*'][-+&!.*'\w]*$)", Pattern::Use::match);
  return odd_name.matches(selection) ? "group \"" + selection + '"' : selection;
}

// Reads the topology, and stores the atoms of each selection under the name of its option.
analysis::Topology select_atoms(const TrajectoryRequest& request, const plan::World& world,
                                analysis::MeasureSettings& settings) {
  std::set<std::string> distinct;
  for (const auto& [option, selection] : request.selections) distinct.insert(in_gromacs_syntax(selection));
  analysis::Topology topology = read_topology(
      {request.topology, request.index_file, Strings(distinct.begin(), distinct.end())}, request.gmx, world);
  for (const auto& [option, selection] : request.selections) {
    const auto index = std::distance(distinct.begin(), distinct.find(in_gromacs_syntax(selection)));
    settings.atoms[option] = topology.selections.at(static_cast<std::size_t>(index));
  }
  return topology;
}

analysis::TrajectoryFile open_trajectory(const fs::path& path, const plan::World& world) {
  require_file(path);
  if (is_one_of(path.extension().string(), {".pdb", ".gro", ".g96", ".tng"})) {
    const WorkFolder work(user_places(world.environment).cache);
    analysis::convert_frames(own_library(bridge_name), path, work.path() / "frames.trr");
    return {work.path() / "frames.trr", path};  // it lasts while it is open
  }
  if (!fs::is_empty(path) && !analysis::starts_a_frame(read_head(path, 4))) {
    fail(Fault::usage, path.string() + ": not a trajectory that molrun reads", "give an xtc or a trr file");
  }
  return {path, path};
}

analysis::TrajectoryResult analyze_showing_progress(const analysis::Topology& topology,
                                                    const analysis::TrajectoryFile& file,
                                                    analysis::TrajectoryJob job, analysis::Backend& backend) {
  ProgressLine line;
  job.progress = [&, watch = Stopwatch(), next = 1.0](double share) mutable {
    if (watch.seconds() < next) return;
    next = watch.seconds() + 0.25;
    line.show(fmt::format("{}: {:.0f}%", file.name(), 100 * share));
  };
  return analysis::analyze_trajectory(topology, file, job, backend);
}

AnalysisOutput measure_trajectory(const TrajectoryRequest& request, analysis::Backend& backend,
                                  const plan::World& world) {
  const analysis::TrajectoryFile file = open_trajectory(request.trajectory, world);
  analysis::TrajectoryJob job{.measures = request.measures,
                              .settings = {.values = request.values},
                              .frames = request.frames,
                              .unwrapping = request.unwrapping};
  const analysis::Topology topology = select_atoms(request, world, job.settings);
  job.free_bytes = host::usable_bytes();
  const analysis::TrajectoryResult result = analyze_showing_progress(topology, file, job, backend);
  for (const std::string& warning : result.frames.warnings) warn(warning);

  report::AnalysisReport report = report::trajectory_report(result);
  report.document.title = request.trajectory.filename();
  if (request.selections.contains("select")) {
    report.document.subtitle = fmt::format("{}, {}", request.selections.at("select"),
                                           count_of(std::ssize(job.settings.atoms.at("select")), "atom"));
  }
  Json json = report.metrics;
  json.update({{"warnings", result.frames.warnings}, {"device", backend.describe()}});
  return {std::move(report), dump(json)};
}

}  // namespace

Analysis trajectory_analysis(TrajectoryRequest request) {
  for (const auto& [option, selection] : request.selections) reject_range_with_dash(option, selection);
  if (std::ranges::any_of(request.measures, &analysis::MeasureKind::uses_selection)) {
    request.selections.emplace("select", "Backbone");
    request.selections.emplace("fit", request.selections.at("select"));
  }
  return std::bind_front(measure_trajectory, std::move(request));
}

}  // namespace molrun::commands
