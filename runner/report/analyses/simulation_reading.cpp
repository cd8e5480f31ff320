#include "report/analyses/simulation_reading.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace molrun::report {
namespace {

constexpr double shortest_telling_ps = 1000;
constexpr double shortest_steady_ps = 10;  // a thermostat and a barostat take some picoseconds to act
constexpr std::size_t most_contacts_in_words = 8;

bool is_too_short(const analysis::FramesRead& frames) {
  const double length = frames.last_time - frames.first_time;
  return frames.is_in_order && length > 0 && length < shortest_telling_ps;
}

Finding settling_finding(const analysis::FramesRead& frames, const Values& metrics) {
  const double last = number_in(metrics, "rmsd_last").value_or(0);
  if (is_too_short(frames)) {
    return {"Settling", Trust::caution,
            fmt::format("{:g} ps is too short to tell: a protein needs nanoseconds to settle. The RMSD ends "
                        "at {:.2f} nm.",
                        frames.last_time - frames.first_time, last)};
  }
  if (!metrics.contains("rmsd_drifts")) {
    return {"Settling", Trust::caution,
            "There are too few frames to tell whether the RMSD has levelled off."};
  }
  if (!metrics.contains("rmsd_settled_at")) {
    return {
        "Settling", Trust::poor,
        fmt::format("It has not settled: the RMSD still drifts, and ends at {:.2f} nm. Simulate for longer "
                    "before you take averages.",
                    last)};
  }
  return {"Settling", Trust::good,
          fmt::format(
              "The RMSD levels off at {:.2f} nm from {:g} {} on, so take averages from there. Slower changes "
              "may be yet to come.",
              number_in(metrics, "rmsd_settled_mean").value_or(0),
              number_in(metrics, "rmsd_settled_at").value_or(0), frames.is_in_order ? "ps" : "frames")};
}

// The receptor's residues that the ligand touches in half of the frames or more. It also sets `ligand` to
// that one's name.
Strings steady_contacts(const analysis::TrajectoryResult& result, std::string& ligand) {
  Strings residues;
  for (const analysis::MeasureResults& measure : result.measures) {
    const auto file = measure.files.find("ligand-contacts.csv");
    if (file == measure.files.end()) continue;
    const auto& table = std::get<Table>(file->second);
    for (const Strings& row : table.rows) {
      const auto cell = [&](const char* column) {
        return row.begin()[std::ranges::find(table.header, column) - table.header.begin()];
      };
      ligand = cell("residue");
      const std::string name = join(
          words(join({cell("partner chain"), cell("partner residue"), cell("partner number")}, " ")), " ");
      if (parse_number(cell("occupancy")) >= 0.5 && !is_one_of(name, residues)) residues.push_back(name);
    }
  }
  return residues;
}

Finding ligand_finding(const analysis::TrajectoryResult& result, const Values& metrics) {
  const double bound = number_in(metrics, "ligand_bound").value_or(0);
  const double shift = number_in(metrics, "ligand_rmsd_last").value_or(0);
  const Trust trust = bound < 0.9 ? Trust::poor : shift > 0.3 ? Trust::caution : Trust::good;
  std::string text = fmt::format(
      "It {}: it touches the receptor in {:.0f}% of the frames, and ends {:.2f} nm (RMSD) "
      "from where it began.",
      trust == Trust::poor      ? "does not stay bound"
      : trust == Trust::caution ? "has left its first pose"
                                : "keeps its pose",
      100 * bound, shift);
  std::string ligand;
  if (Strings residues = steady_contacts(result, ligand); !residues.empty()) {
    const bool has_more = residues.size() > most_contacts_in_words;
    residues.resize(std::min(residues.size(), most_contacts_in_words));
    text += " For most of the time it touches " + join(residues, ", ") + (has_more ? " and others." : ".");
  }
  const std::string topic(trim("Ligand " + ligand));
  if (trust == Trust::good && is_too_short(result.frames)) {
    return {topic, Trust::note, text + " So short a run does not show that it would stay."};
  }
  return {topic, trust, text};
}

}  // namespace

std::vector<Finding> motion_findings(const analysis::TrajectoryResult& result, const Values& metrics) {
  std::vector<Finding> findings;
  if (metrics.contains("rmsd_last")) findings.push_back(settling_finding(result.frames, metrics));
  if (metrics.contains("ligand_bound")) findings.push_back(ligand_finding(result, metrics));
  if (const double nearest = number_in(metrics, "periodic_distance_min").value_or(1); nearest < 1) {
    findings.push_back(
        {"Box", Trust::poor,
         fmt::format("The molecule comes within {:.2f} nm of its periodic image, so it may feel "
                     "itself. Use a larger box.",
                     nearest)});
  }
  return findings;
}

std::vector<Finding> energy_findings(const Values& metrics, double length) {
  Strings steady;
  Strings drifting;
  for (const auto& [name, format] :
       {std::pair("temperature", "temperature ({:.1f} K)"), {"density", "density ({:.0f} kg/m3)"}}) {
    const std::string drifts = text_in(metrics, name + std::string("_drifts"));
    if (drifts.empty()) continue;
    (drifts == "true" ? drifting : steady)
        .push_back(fmt::format(fmt::runtime(format), number_in(metrics, name).value_or(0)));
  }
  if (!drifting.empty()) {
    return {{"Conditions", Trust::caution,
             fmt::format("The {} still {}, so the system is not in equilibrium.", join(drifting, " and the "),
                         drifting.size() > 1 ? "drift" : "drifts")}};
  }
  if (steady.empty() || length < shortest_steady_ps) return {};
  return {{"Conditions", Trust::good,
           fmt::format("The {} {} levelled off.", join(steady, " and the "),
                       steady.size() > 1 ? "have" : "has")}};
}

}  // namespace molrun::report
