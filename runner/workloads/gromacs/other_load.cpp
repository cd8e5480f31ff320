#include "workloads/gromacs/other_load.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace molrun::workloads {

bool shared_its_cpus(const Values& result) { return text_in(result, plan::cpus_shared_metric) == "true"; }

void report_other_load(const std::vector<Values>& results, plan::Work& work) {
  const Values& worst = *std::ranges::max_element(results, {}, [](const Values& result) {
    return number_in(result, plan::other_load_metric).value_or(-1);
  });
  if (!worst.contains(plan::other_load_metric)) return;
  work.metrics[plan::other_load_metric] = worst.at(plan::other_load_metric);
  work.metrics[plan::cpus_shared_metric] = shared_its_cpus(worst);
  if (!shared_its_cpus(worst)) return;
  work.headline += fmt::format("; other work took {} CPUs from it, so the speed is not reliable",
                               text_in(worst, plan::other_load_metric));
  work.sections.push_back(
      {.title = "Other load on the CPUs",
       .note =
           "Work that molrun did not start, or that leased no CPUs, ran on the same cores as mdrun. mdrun's "
           "threads wait for each other at every step, so even a little of that can cost most of the "
           "speed.\nRun it again when the machine is quiet, or leave a core free with --ranks and "
           "--threads."});
}

}  // namespace molrun::workloads
