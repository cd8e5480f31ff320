// Finds out whether runs would work on this machine, before one has to.
#pragma once

#include <array>
#include <vector>

#include "plan/request.hpp"
#include "plan/world.hpp"
#include "support/error.hpp"

namespace molrun {

// A warning is about what these settings do not need, or what only may go wrong.
enum class Health { ok, warning, failed };

inline std::string to_text(Health health) {
  return std::array{"ok", "warning", "failed"}.at(static_cast<std::size_t>(health));
}

struct Finding {
  std::string topic;
  Health health = Health::ok;
  Problem problem;  // for what is ok, only the message
};

using Findings = std::vector<Finding>;

struct DoctorContext {
  Site site;
  Request request;  // the settings in force
  const World& world;
  fs::path root;  // where sys/, dev/, opt/ and proc/ are
};

// In this order.
void check_runtimes(const DoctorContext& context, Findings& findings);
void check_cluster(const DoctorContext& context, Findings& findings);
void check_gpus(const DoctorContext& context, Findings& findings);
void check_storage(const DoctorContext& context, Findings& findings);
void check_site_images(const DoctorContext& context, Findings& findings);

// Of a folder in which much is written.
Finding check_space(const std::string& topic, const fs::path& folder, std::int64_t wanted_bytes,
                    const std::string& fix, const fs::path& root);

inline Findings examine(const DoctorContext& context) {
  Findings findings;
  for (const auto check : {check_runtimes, check_cluster, check_gpus, check_storage, check_site_images}) {
    check(context, findings);
  }
  return findings;
}

}  // namespace molrun
