// Reading and changing a user's mdp file.
#pragma once

#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::preparation {

// The settings of one stage of a simulation, as lines of an mdp file.
class MdpFile {
 public:
  // Fails on what grompp would refuse for its form. `name` is for the messages.
  MdpFile(const std::string& text, const std::string& name);

  // As grompp does, these ignore the case of a key, and its dashes and underscores. The value is in lower
  // case.
  [[nodiscard]] std::string get(const std::string& key) const;
  void set(const std::string& key, const std::string& value);

  [[nodiscard]] bool is_minimisation() const {
    return is_one_of(get("integrator"), {"steep", "cg", "l-bfgs"});
  }
  [[nodiscard]] std::optional<double> temperature() const;  // of the first group that has a thermostat
  [[nodiscard]] double timestep() const { return parse_number(get("dt")).value_or(0.001); }  // ps
  [[nodiscard]] double steps() const { return parse_number(get("nsteps")).value_or(0); }
  [[nodiscard]] std::string text() const { return join(lines_, "\n"); }

 private:
  Strings lines_;
};

}  // namespace molrun::preparation
