#include "commands/analyze/analysis.hpp"

#include <unistd.h>

#include "classes/course.hpp"
#include "commands/analyze/gpu_claim.hpp"
#include "host/file_systems.hpp"
#include "host/machine.hpp"

namespace molrun::commands {
namespace {

void require_folder_for_results(const fs::path& folder) {
  if (folder.empty() || (is_present(folder) && !fs::is_directory(folder))) {
    fail(Fault::usage, "--out: '" + folder.string() + "' is not a folder",
         "name one, which need not exist yet");
  }
  if (is_present(folder / "run.json")) {
    fail(Fault::usage, "--out: " + folder.string() + " is a run's folder, whose report would be lost",
         "name a folder in it: --out " + (folder / "analysis").string());
  }
  const fs::path nearest = host::nearest_present(absolute_path(folder));
  if (::access((nearest / "").c_str(), W_OK) != 0) fail_on_file("write to", nearest, errno);
}

int threads_for(const AnalysisSettings& settings, const plan::World& world) {
  const int threads = settings.threads ? *settings.threads : host::read_machine().usable_cpus;
  const auto course = classes::joined_course(world.environment);
  return course && !classes::is_instructor(*course) ? std::min(threads, course->most_cpus.value_or(threads))
                                                    : threads;
}

}  // namespace

AnalysisOutput run_analysis(const Analysis& analysis, const AnalysisSettings& settings,
                            const plan::World& world) {
  if (settings.folder) require_folder_for_results(*settings.folder);
  GpuClaim claim(world, settings.device == analysis::DeviceChoice::hip);
  analysis::Backend backend({.choice = settings.device,
                             .threads = threads_for(settings, world),
                             .claim_gpu = [&] { return claim.take(); }});
  AnalysisOutput output = analysis(backend, world);
  output.report.document.sections.push_back(
      {.title = "Computed", .note = "on " + backend.describe(), .is_detail = true});
  if (settings.folder) report::save(output.report, *settings.folder);
  return output;
}

}  // namespace molrun::commands
