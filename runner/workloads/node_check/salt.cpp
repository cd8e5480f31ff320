#include "workloads/node_check/salt.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/error.hpp"

namespace molrun::workloads {

Values require_salt_energy(const analysis::MdLog& log) {
  const std::string total = "Total Energy";
  if (log.has_blown_up) fail(Fault::work, "an energy of the salt crystal is not a finite number");
  if (log.status != analysis::MdStatus::completed || log.last_step == 0 ||
      !log.first_energies.contains("Potential") || !log.first_energies.contains(total)) {
    fail(Fault::work, "mdrun's log lacks the energies of a whole simulation");
  }
  const double energy = log.first_energies.at("Potential");
  const double allowed = salt_tolerance * std::abs(salt_energy);
  if (std::abs(energy - salt_energy) > allowed) {
    fail(Fault::work,
         fmt::format("the energy of the salt crystal is {:.0f} kJ/mol, and not {:.0f} within {:.0f}", energy,
                     salt_energy, allowed));
  }
  const double drift = log.last_energies.at(total) - log.first_energies.at(total);
  if (std::abs(drift) > allowed) {
    fail(Fault::work,
         fmt::format("the forces are wrong: the total energy changed by {:.0f} kJ/mol in {} steps, "
                     "where {:.0f} is allowed",
                     drift, log.last_step, allowed));
  }
  return {{"energy", energy}, {"drift", drift}};
}

}  // namespace molrun::workloads
