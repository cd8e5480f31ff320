// The mdp files of gromacs-prepare and gromacs-md, from the recipe's templates and parameters.
#pragma once

#include <map>

#include "catalog/recipe.hpp"
#include "support/value.hpp"

namespace molrun::workloads {

// A stage of a molecular dynamics workflow, each with its own .mdp file: adding ions, energy minimisation,
// the two equilibrations, and production.
enum class Stage { ions, em, nvt, npt, md };

// Generates the GROMACS .mdp (settings) file of each simulation stage from the recipe's templates.
class MdSettings {
 public:
  explicit MdSettings(const catalog::Recipe& recipe);

  [[nodiscard]] std::string mdp(Stage stage, const Values& params) const;

  bool is_charmm = false;      // the force field, which decides on the cut-offs
  bool has_restraints = true;  // in the topology, under the name POSRES

 private:
  std::map<std::string, std::string> templates_;  // by file name, without the extension
};

}  // namespace molrun::workloads
