#include "workloads/gromacs/known_systems.hpp"

namespace molrun::workloads {

std::optional<KnownSystem> recognise(const plan::Input& tpr, int atoms) {
  const std::string amd = "AMD's ROCm blog, March 2026";
  const std::string arc = "github.com/Wesley-Jakob-Gilbert/Intel-Arc-GPU-Benchmarks";
  const std::string lumi = "github.com/rkronberg/chem-benchmarks";
  // benchMEM's energy is that of the EESSI test suite. adh's is from GROMACS 2022.5 in double precision.
  const std::vector<KnownSystem> systems{
      {.name = "benchMEM",
       .atoms = 81'743,
       .start_energy = -1.28781e6,
       .published = {{"46.6", "Core i9-14900K", arc},
                     {"25.98", "16 Graviton4 cores, GROMACS 2026.3",
                      "github.com/scttfrdmn/scientific-codes-cookbook"}}},
      {.name = "benchRIB", .published = {{"2.70", "Core i9-14900K", arc}}},
      {.name = "benchPEP-h",
       .atoms = 12'495'503,
       .published = {{"7.90", "8 MI250X dies, GROMACS 2025.4 with SYCL", lumi},
                     {"16.66", "16 MI250X dies, GROMACS 2025.4 with SYCL", lumi},
                     {"26.22", "32 MI250X dies, GROMACS 2025.4 with SYCL", lumi}}},
      {.name = "adh",
       .atoms = 95'561,
       .bytes = 7'401'088,
       .start_energy = -1.11988e6,
       .published = {{"647", "many copies together on one MI300X", amd},
                     {"1570", "many copies together on one MI300X in CPX mode", amd},
                     {"888", "many copies together on one MI355X", amd},
                     {"2065", "many copies together on one MI355X in CPX mode", amd}}}};
  for (const KnownSystem& system : systems) {
    const bool is_named = system.bytes > 0 ? tpr.bytes == system.bytes : tpr.source.stem() == system.name;
    if (is_named && (system.atoms == 0 || system.atoms == atoms)) return system;
  }
  return std::nullopt;
}

}  // namespace molrun::workloads
