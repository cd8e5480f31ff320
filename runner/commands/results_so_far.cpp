#include "commands/results_so_far.hpp"

#include <algorithm>
#include <cmath>

#include "commands/analyze/energy.hpp"
#include "commands/analyze/trajectory.hpp"
#include "execution/run_folder.hpp"
#include "execution/step_records.hpp"
#include "support/console.hpp"

namespace molrun::commands {
namespace {

constexpr std::size_t most_simulations = 8;

// The paths of the unfinished simulations' files, without an extension.
void find_simulations(const execution::Record& record, std::vector<fs::path>& stems) {
  execution::for_each_record(record, [&](const execution::Record& each, const fs::path& /*folder*/) {
    for (const execution::StepRecord& step : each.steps) {
      const fs::path stem = each.folder / step.name / step.name;
      if (step.attempt == 0 || step.status == execution::Status::succeeded ||
          !is_present(stem.string() + ".edr")) {
        continue;
      }
      // A minimisation has no checkpoint, and its energies are not over time.
      if (!execution::RunFolder(each.folder).attempt(step.name, step.attempt).start().checkpoint.empty()) {
        stems.push_back(stem);
      }
    }
    for (const execution::PointRecord& point : each.points) {
      const execution::RunFolder run(each.folder / point.folder);
      if (point.status == execution::Status::succeeded || stems.size() >= most_simulations ||
          !run.holds_run()) {
        continue;
      }
      or_warn([&] { find_simulations(run.read(), stems); });
    }
  });
}

std::vector<Analysis> analyses_of(const std::string& stem) {
  std::vector<Analysis> analyses{energy_analysis({stem + ".edr"}, {-HUGE_VAL, HUGE_VAL}, {})};
  if (!is_present(stem + ".xtc")) return analyses;
  TrajectoryRequest request{.topology = stem + ".tpr", .trajectories = {stem + ".xtc"}};
  std::ranges::copy_if(analysis::measure_kinds(), std::back_inserter(request.measures),
                       [](const analysis::MeasureKind& kind) { return kind.options.front().name == "rmsd"; });
  analyses.push_back(trajectory_analysis(request));
  return analyses;
}

void add_analysis(report::Document& document, const std::string& name, const report::AnalysisReport& found) {
  const report::Document own = with_files(found);
  std::vector<report::Section> sections;
  for (report::Section section : own.sections) {
    if (section.pictures.empty()) continue;  // warnings of a frame that is half written are no news
    section.title += " so far, in " + name;
    section.note = own.headline;
    section.findings.clear();
    for (const std::string& picture : section.pictures) {
      document.files[fs::path(name) / picture] = own.files.at(picture);
    }
    report::move_into(name, section);
    sections.push_back(section);
  }
  const auto first = std::ranges::find_if(
      document.sections, [](const report::Section& section) { return section.code.empty(); });
  document.sections.insert(first, sections.begin(), sections.end());
}

}  // namespace

void add_results_so_far(report::Document& document, const execution::Record& record,
                        const plan::World& world) {
  if (record.status == execution::Status::succeeded) return;
  std::vector<fs::path> stems;
  find_simulations(record, stems);
  std::ranges::reverse(stems);
  for (const fs::path& stem : stems) {
    for (const Analysis& analysis : analyses_of(stem)) {
      try {
        add_analysis(
            document, stem.parent_path().lexically_relative(record.folder),
            run_analysis(analysis, {.device = analysis::DeviceChoice::cpu, .threads = 1}, world).report);
      } catch (const Error& error) {
        log_detail(error.what());  // such as that there is no frame yet
      }
    }
  }
}

}  // namespace molrun::commands
