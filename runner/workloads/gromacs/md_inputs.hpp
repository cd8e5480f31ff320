// What gromacs-prepare and gromacs-md read before they plan.
#pragma once

#include <algorithm>
#include <memory>

#include "plan/task.hpp"
#include "preparation/built_system.hpp"
#include "preparation/options.hpp"
#include "workloads/gromacs/installation.hpp"
#include "workloads/gromacs/md_settings.hpp"
#include "workloads/gromacs/own_stages.hpp"

namespace molrun::workloads {

inline constexpr const char* preparation_image = "preparation";  // in the catalog

// A system that the user has built elsewhere: its topology and index groups as text, and what they hold.
struct ReadySystem {
  std::string topology;  // with its included files pasted in
  std::string index;
  preparation::BuiltSystem content;
};

// The installation, settings and molecules of a run of gromacs-prepare or gromacs-md.
struct SimulationInputs {
  GromacsInstallation gromacs;
  MdSettings settings;
  preparation::PreparationOptions options;
  preparation::MolecularSystem system;  // for a ready system it has only changes, and for a .tpr file nothing
  std::optional<ReadySystem> ready;
  std::int64_t atoms = 0;  // an estimate, with the solvent

  // For a run that release 0c1931f began, the structure that it gave pdb2gmx. Such a run keeps its system.
  std::string released_start;

  std::vector<OwnStage> stages;        // the user's mdp files, if they replace all of molrun's
  std::optional<OwnStage> production;  // or the one that replaces only the production's
  fs::path ligand_cache;
  std::vector<fs::path> other_ligand_caches;  // of the user's class, which are only read
  bool is_ligand_cache_shared = false;        // the user teaches a class, whose students read it
};

// Fills `found` with all but the planning function.
std::shared_ptr<const SimulationInputs> inspect_simulation(const plan::Task& task, const plan::World& world,
                                                           plan::InspectedWorkload& found);

// For choosing mdrun's layout before the .tpr file has been read.
inline int likely_atoms(const SimulationInputs& inputs) {
  return static_cast<int>(std::clamp<std::int64_t>(inputs.atoms, 100'000, INT32_MAX));
}

bool needs_repair(const SimulationInputs& inputs);

// Whether the structure of a new run needs the programs of the preparation's image.
bool needs_preparation_image(const plan::Request& request);

// That image, if the options call for it whatever the structure is.
Strings foresee_preparation_image(const plan::Request& request);

}  // namespace molrun::workloads
