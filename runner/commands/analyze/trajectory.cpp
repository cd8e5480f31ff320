#include "commands/analyze/trajectory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "commands/analyze/selections.hpp"
#include "commands/analyze/simulation_files.hpp"
#include "host/machine.hpp"
#include "report/analyses/trajectory_report.hpp"
#include "support/console.hpp"
#include "support/json.hpp"
#include "support/places.hpp"

namespace molrun::commands {
namespace {

bool is_text_or_tng(const fs::path& path) {
  return is_one_of(path.extension().string(), {".pdb", ".gro", ".g96", ".tng"});
}

analysis::TrajectoryFile open_trajectory(const fs::path& path, const plan::World& world) {
  if (is_text_or_tng(path)) {
    const WorkFolder work(user_places(world.environment).cache);
    analysis::convert_frames(own_library(bridge_name), path, work.path() / "frames.trr");
    return {work.path() / "frames.trr", path};  // it lasts while it is open
  }
  if (!fs::is_empty(path) && !analysis::starts_a_frame(read_head(path, 4)) &&
      !analysis::starts_a_dcd_file(read_head(path, 8))) {
    fail(Fault::usage, path.string() + ": not a trajectory that molrun reads",
         "give an xtc, trr or dcd file");
  }
  return {path, path};
}

analysis::TrajectoryParts open_parts(const std::vector<fs::path>& paths, const plan::World& world) {
  std::vector<analysis::TrajectoryFile> files;
  files.reserve(paths.size());
  for (const fs::path& path : paths) files.push_back(open_trajectory(path, world));
  return analysis::TrajectoryParts(std::move(files), std::ranges::none_of(paths, is_text_or_tng));
}

void protect_inputs(const std::vector<fs::path>& inputs, const fs::path& output) {
  for (const fs::path& input : inputs) {
    if (!is_present(output) || !fs::equivalent(input, output)) continue;
    fail(Fault::usage, "--write: " + output.string() + " is an input, and would be lost", "name a new file");
  }
}

analysis::TrajectoryResult analyze_showing_progress(const analysis::Topology& topology,
                                                    const analysis::TrajectoryParts& parts,
                                                    analysis::TrajectoryJob job, analysis::Backend& backend) {
  ProgressLine line;
  job.progress = [&, watch = Stopwatch(), next = 1.0](double share) mutable {
    if (watch.seconds() < next) return;
    next = watch.seconds() + 0.25;
    line.show(fmt::format("{}: {:.0f}%", parts.name(), 100 * share));
  };
  return analysis::analyze_trajectory(topology, parts, job, backend);
}

AnalysisOutput measure_trajectory(const TrajectoryRequest& request, analysis::Backend& backend,
                                  const plan::World& world) {
  const fs::path topology_file = simulation_files({request.topology}, ".tpr", world.environment).front();
  const std::vector<fs::path> files = simulation_files(request.trajectories, ".xtc", world.environment);
  protect_inputs(files, text_in(request.values, "write"));
  protect_inputs({topology_file}, text_in(request.values, "write"));
  const analysis::TrajectoryParts parts = open_parts(files, world);
  analysis::TrajectoryJob job{.measures = request.measures,
                              .settings = {.values = request.values, .texts = request.selections},
                              .frames = request.frames,
                              .unwrapping = request.unwrapping};
  const analysis::Topology topology =
      select_atoms({topology_file, request.index_file}, parts, request.gmx, world, job);
  job.free_bytes = host::usable_bytes();
  const analysis::TrajectoryResult result = analyze_showing_progress(topology, parts, job, backend);
  for (const std::string& warning : result.frames.warnings) warn(warning);

  report::AnalysisReport report = report::trajectory_report(result);
  report.document.title = fs::path(parts.name()).filename();
  if (request.selections.contains("select") && !job.select_in_frame) {
    report.document.subtitle = fmt::format("{}, {}", request.selections.at("select"),
                                           count_of(std::ssize(job.settings.atoms.at("select")), "atom"));
  }
  Json json = report.metrics;
  json.update({{"warnings", result.frames.warnings}, {"device", backend.describe()}});
  return {std::move(report), dump(json)};
}

}  // namespace

Analysis trajectory_analysis(TrajectoryRequest request) {
  auto& selections = request.selections;
  for (const auto& [key, text] : selections) check_selection(words(key).front(), text);
  for (const analysis::MeasureKind& kind : request.measures) {
    for (const analysis::MeasureOption& option : kind.options) {
      if (option.default_selection.empty()) continue;
      const bool follows_select =
          option.type != analysis::OptionType::selection && selections.contains("select");
      selections.emplace(option.name, follows_select ? selections.at("select") : option.default_selection);
    }
  }
  if (std::ranges::any_of(request.measures, &analysis::MeasureKind::uses_selection)) {
    selections.emplace("select", "Backbone");
  }
  if (std::ranges::any_of(request.measures, &analysis::MeasureKind::uses_fit)) {
    selections.emplace("fit", selections.at("select"));
  }
  return std::bind_front(measure_trajectory, std::move(request));
}

}  // namespace molrun::commands
