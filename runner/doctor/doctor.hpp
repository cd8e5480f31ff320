// Finds out whether runs would work on this machine, before one has to.
#pragma once

#include <array>
#include <vector>

#include "plan/request.hpp"
#include "plan/world.hpp"
#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::doctor {

// The verdict of one check of `molrun doctor`. A warning is about something that the present settings do not
// need, or that may still work.
enum class Health { ok, warning, failed };

using support::to_text;  // or the overload below would hide it
inline std::string to_text(Health health) {
  return std::array{"ok", "warning", "failed"}.at(static_cast<std::size_t>(health));
}

// The result of one check of `molrun doctor`: what was checked, the verdict, and how to fix any problem.
struct CheckResult {
  std::string topic;
  Health health = Health::ok;
  Problem problem;  // only its message is set if the check passed
};

// The results of all checks of `molrun doctor`, in the order in which they are printed.
using CheckResults = std::vector<CheckResult>;

// The input of every check of `molrun doctor`: the site, the settings and the machine to examine.
struct DoctorContext {
  catalog::Site site;
  plan::Request request;  // the settings in force
  const plan::World& world;
  fs::path root;  // where sys/, dev/, opt/ and proc/ are
};

// Each check appends its findings.
void check_runtimes(const DoctorContext& context, CheckResults& findings);
void check_cluster(const DoctorContext& context, CheckResults& findings);
void check_gpus(const DoctorContext& context, CheckResults& findings);
void check_storage(const DoctorContext& context, CheckResults& findings);
void check_site_images(const DoctorContext& context, CheckResults& findings);

// Checks that the folder has this much free space.
CheckResult check_space(const std::string& topic, const fs::path& folder, std::int64_t wanted_bytes,
                        const std::string& fix, const fs::path& root);

// Runs all checks.
inline CheckResults examine(const DoctorContext& context) {
  CheckResults findings;
  for (const auto check : {check_runtimes, check_cluster, check_gpus, check_storage, check_site_images}) {
    check(context, findings);
  }
  return findings;
}

}  // namespace molrun::doctor
