// The mdp files of gromacs-md, from the recipe's templates and parameters.
#pragma once

#include <map>

#include "catalog/recipe.hpp"
#include "support/value.hpp"

namespace molrun {

enum class Stage { ions, em, nvt, npt, md };

class MdSettings {
 public:
  explicit MdSettings(const Recipe& recipe);

  [[nodiscard]] std::string mdp(Stage stage, const Values& params) const;

 private:
  std::map<std::string, std::string> templates_;  // by the files' stems
};

}  // namespace molrun
