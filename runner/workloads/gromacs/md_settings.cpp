#include "workloads/gromacs/md_settings.hpp"

#include <algorithm>
#include <cmath>

#include "support/command.hpp"

namespace molrun::workloads {
namespace {

constexpr double timestep = 0.002;  // ps, as in dynamics.mdp

// Every 10 ps, or often enough for a hundred frames. It has to be a multiple of that of the energies.
std::int64_t output_interval(std::int64_t steps) {
  const std::int64_t unit = steps >= 10'000 ? 100 : 10;
  return std::clamp<std::int64_t>(steps / 100 / unit * unit, 10, 5000);
}

std::int64_t steps_of(Stage stage, const Values& params) {
  const double picoseconds = stage == Stage::md ? 1000 * number_in(params, "length").value_or(1)
                                                : number_in(params, "equilibration").value_or(0);
  return std::llround(picoseconds / timestep);
}

Environment dynamics_of(Stage stage, const Values& params, bool has_restraints) {
  const std::int64_t steps = steps_of(stage, params);
  const std::int64_t interval = output_interval(steps);
  const bool is_production = stage == Stage::md;
  return {{"define", is_production || !has_restraints ? "" : "-DPOSRES"},
          {"steps", std::to_string(steps)},
          {"continuation", stage == Stage::nvt ? "no" : "yes"},
          {"new_velocities", stage == Stage::nvt ? "yes" : "no"},
          {"interval", std::to_string(interval)},
          {"energy_interval", interval < 100 ? "10" : "100"},
          {"temperature", text_in(params, "temperature")},
          // Each stage counts its steps from 0, and would draw the same numbers from the same seed.
          {"seed", std::to_string(std::llround(number_in(params, "seed").value_or(1)) +
                                  static_cast<int>(stage) * 100'000'000LL)},
          {"barostat", stage == Stage::nvt ? "no" : "C-rescale"},
          {"tau_t", is_production ? "1" : "0.1"},
          {"tau_p", is_production ? "5" : "1"}};
}

}  // namespace

MdSettings::MdSettings(const catalog::Recipe& recipe) {
  for (const fs::path& file : recipe.files) {
    if (file.extension() == ".mdp") templates_[file.stem()] = read_file(recipe.source.parent_path() / file);
  }
}

std::string MdSettings::mdp(Stage stage, const Values& params) const {
  // Before there are ions, PME would draw a warning about the net charge.
  const Environment values = stage > Stage::em
                                 ? dynamics_of(stage, params, has_restraints)
                                 : Environment{{"electrostatics", stage == Stage::ions ? "cut-off" : "PME"}};
  const catalog::Template text(variable(templates_, stage > Stage::em ? "dynamics" : "minimise"));
  return text.fill([&](const std::string& name) { return variable(values, name); }).value_or("") + "\n" +
         variable(templates_, is_charmm ? "charmm" : "amber");
}

}  // namespace molrun::workloads
