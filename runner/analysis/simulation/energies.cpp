#include "analysis/simulation/energies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t blocks = 5;

[[noreturn]] void reject_xvg(const fs::path& file, const std::string& why) {
  fail(Fault::usage, file.string() + ": " + why, "give the file of: gmx energy -f md.edr -o energy.xvg");
}

// Neighbouring frames are correlated, and long blocks of them much less.
std::optional<double> error_of(std::span<const double> values) {
  if (values.size() < 2 * blocks) return std::nullopt;
  std::vector<double> means;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block * values.size() / blocks;
    means.push_back(mean_of(values.subspan(first, (block + 1) * values.size() / blocks - first)));
  }
  return standard_error_of(means);
}

}  // namespace

Energies read_energies(const fs::path& xvg) {
  require_file(xvg);
  Energies energies;
  const Pattern legend(R"re(^@ s\d+ legend "(.+)")re");
  for_each_line(xvg, [&](std::string_view line) {
    if (const auto name = legend.find_in(line); name && energies.times.empty()) {
      energies.terms.push_back({printable(*name)});
    }
    if (line.starts_with('#') || line.starts_with('@') || trim(line).empty()) return;
    if (energies.terms.empty()) reject_xvg(xvg, "it names no term");
    const Strings row = words(line);
    if (row.size() != energies.terms.size() + 1 || !std::ranges::all_of(row, [](const std::string& text) {
          return std::abs(parse_number(text).value_or(HUGE_VAL)) < 1e30;
        })) {
      reject_xvg(xvg, fmt::format("frame {} is not a time and {}", energies.times.size() + 1,
                                  count_of(std::ssize(energies.terms), "number")));
    }
    energies.times.push_back(parse_number(row[0]).value());
    for (std::size_t i = 1; i < row.size(); ++i) {
      energies.terms[i - 1].values.push_back(parse_number(row[i]).value());
    }
  });
  if (energies.times.empty()) reject_xvg(xvg, "it holds no frame");
  for (EnergyTerm& term : energies.terms) {
    std::tie(term.mean, term.error) = std::pair(mean_of(term.values), error_of(term.values));
  }
  return energies;
}

}  // namespace molrun::analysis
