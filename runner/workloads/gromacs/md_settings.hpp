// The mdp files of gromacs-md, from the recipe's templates and parameters.
#pragma once

#include <map>

#include "catalog/recipe.hpp"
#include "support/value.hpp"

namespace molrun::workloads {

// The stages that each need an .mdp file: adding ions, energy minimisation, the two equilibrations, and
// production.
enum class Stage { ions, em, nvt, npt, md };

// Holds the recipe's .mdp templates, and fills them in for a stage.
class MdSettings {
 public:
  explicit MdSettings(const catalog::Recipe& recipe);

  [[nodiscard]] std::string mdp(Stage stage, const Values& params) const;

 private:
  std::map<std::string, std::string> templates_;  // by file name, without the extension
};

}  // namespace molrun::workloads
