// Getting a topology and its selections: from libgromacs, or else from the gmx in an image.
#pragma once

#include "analysis/trajectory/libgromacs.hpp"
#include "commands/settings.hpp"
#include "plan/world.hpp"

namespace molrun::commands {

inline constexpr const char* bridge_name = "molrun-gromacs";
inline constexpr const char* default_gmx_image = "gromacs-latest";

// The user's choice of a GROMACS installation for reading a .tpr file that is too new for molrun's
// libgromacs.
struct GmxChoice {
  std::optional<std::string>
      image;                // if neither this nor a runtime is given, a new enough gmx on the host is used
  SettingOptions settings;  // the runtime and the site
};

// Fails if a selection is empty.
analysis::Topology read_topology(const analysis::TopologyQuery& query, const GmxChoice& gmx,
                                 const plan::World& world);

}  // namespace molrun::commands
