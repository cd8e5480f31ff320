#include "analysis/simulation/energies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/formats/energy_xvg.hpp"
#include "support/disk_list.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// One file's frames.
struct EnergyPart {
  fs::path file;
  EdrSummary content;
  std::vector<double> times;
  std::unique_ptr<DiskList<double>> values = std::make_unique<DiskList<double>>();
  std::vector<char> is_taken;  // for each frame
};

EnergyPart read_part(const fs::path& file, Strings& warnings) {
  require_file(file);
  EnergyPart part{file};
  const bool is_edr = starts_an_edr_file(read_head(file, 4)) || file.extension() == ".edr";
  part.content =
      (is_edr ? read_edr : read_energy_xvg)(file, [&](double time, std::span<const double> values) {
        part.times.push_back(time);
        part.values->append(values);
      });
  if (part.times.empty()) {
    fail(Fault::usage, file.string() + ": it holds no frame",
         "check that the simulation ran long enough to write a frame, or leave this file out");
  }
  if (part.content.is_cut_short) {
    warnings.push_back(fmt::format("{} is cut short: its whole frames end with number {}, at {:g} ps",
                                   file.string(), part.times.size(), part.times.back()));
  }
  part.is_taken.resize(part.times.size());
  return part;
}

// A run that went on from an earlier checkpoint has replaced what came after that. So the frames are taken
// from the last backwards, as long as their times fall.
void choose_frames(std::vector<EnergyPart>& parts, Interval wanted, Energies& energies) {
  double earliest = HUGE_VAL;
  std::size_t repeats = 0;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    for (std::size_t i = part->times.size(); i-- > 0;) {
      const double time = part->times[i];
      const double slack = 1e-9 * std::abs(time);
      if (time + slack >= earliest) {
        repeats += time - slack > earliest ? 1U : 0U;
        continue;
      }
      earliest = time;
      if (time + slack < wanted.low || time - slack > wanted.high) continue;
      part->is_taken[i] = 1;
      energies.times = {time, energies.frames++ == 0 ? time : energies.times.high};
    }
  }
  if (repeats > 0) {
    energies.warnings.emplace_back(
        "time goes back, and the later frames replace the earlier ones; analyse separate runs one by one");
  }
  if (energies.frames == 0) {
    fail(Fault::usage, parts[0].file.string() + ": no frame lies between --begin and --end",
         fmt::format("--begin and --end are in ps; the frames are from {:g} to {:g}", parts[0].times.front(),
                     parts.back().times.back()));
  }
}

}  // namespace

Energies read_energies(const std::vector<fs::path>& files, Interval times) {
  Energies energies;
  std::vector<EnergyPart> parts;
  for (const fs::path& file : files) {
    parts.push_back(read_part(file, energies.warnings));
    if (names_of(parts.back().content.terms) != names_of(parts.front().content.terms)) {
      fail(Fault::usage, fmt::format("{} and {} have different terms", files[0].string(), file.string()),
           "give only the parts of one run");
    }
  }
  std::ranges::stable_sort(parts, {}, [](const EnergyPart& part) { return part.times.front(); });
  choose_frames(parts, times, energies);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::vector<double>& before = parts[i - 1].times;
    if (before.size() > 1 && parts[i].times.front() - before.back() > 1.5 * (before[1] - before[0])) {
      energies.warnings.push_back(
          fmt::format("no frame lies between {:g} and {:g} ps, where {} starts; is a part missing?",
                      before.back(), parts[i].times.front(), parts[i].file.string()));
    }
  }

  const std::vector<EdrTerm>& terms = parts[0].content.terms;
  std::vector<SeriesSummariser> series(terms.size(), SeriesSummariser(energies.frames));
  for (const EnergyPart& part : parts) {
    std::size_t frame = 0;
    part.values->for_each_row(terms.size(), [&](std::span<const double> values) {
      for (std::size_t i = 0; i < terms.size() && part.is_taken[frame] != 0; ++i) {
        if (!(std::abs(values[i]) < 1e100)) {
          fail(Fault::usage,
               fmt::format("{}: {} is not a number at {:g} ps", part.file.string(), terms[i].name,
                           part.times[frame]),
               "the simulation has blown up; use --end to stop before that time");
        }
        series[i].add(part.times[frame], values[i]);
      }
      ++frame;
    });
  }
  for (std::size_t i = 0; i < terms.size(); ++i) {
    energies.terms.push_back({terms[i].name, terms[i].unit, std::move(series[i]).finish()});
  }
  return energies;
}

}  // namespace molrun::analysis
