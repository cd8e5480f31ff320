#include "preparation/predicted_ends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr float very_low_plddt = 50;
constexpr std::ptrdiff_t shortest_flagged_end = 5;

// So many confident residues in a row begin the part that is kept. A disordered tail has a few here and
// there.
constexpr std::ptrdiff_t confident_stretch = 10;

float plddt_of(const SystemResidue& residue) {
  const SystemAtom* alpha = find_atom(residue, "CA");
  return (alpha != nullptr ? *alpha : residue.atoms[0]).b_factor;
}

// The factor that puts the B-factors on the scale of 0 to 100; nothing unless they are pLDDTs. Most programs
// write no header, but give all atoms of a residue one value.
std::optional<float> plddt_scale(const std::vector<Polymer>& polymers, const StructureFile& file,
                                 bool is_asked) {
  std::set<float> values;
  bool is_by_residue = true;
  for (const Polymer& polymer : polymers) {
    for (const SystemResidue& residue : polymer.residues) {
      values.insert(plddt_of(residue));
      is_by_residue &= std::ranges::count(residue.atoms, plddt_of(residue), &SystemAtom::b_factor) ==
                       std::ssize(residue.atoms);
    }
  }
  if (file.is_experimental || values.size() < 3 || *values.begin() <= 0 || *values.rbegin() > 100 ||
      !(file.is_predicted || is_by_residue || is_asked)) {
    return std::nullopt;
  }
  return *values.rbegin() <= 1 ? 100.0F : 1.0F;
}

// How many residues lie before and after the confident part. Without one, all count as before.
std::pair<std::ptrdiff_t, std::ptrdiff_t> unsure_ends(const std::vector<SystemResidue>& residues,
                                                      float threshold) {
  const auto is_confident = [](const SystemResidue& residue, float least) {
    return plddt_of(residue) >= least;
  };
  const std::ptrdiff_t count = std::clamp<std::ptrdiff_t>(std::ssize(residues) / 4, 1, confident_stretch);
  const auto first = std::search_n(residues.begin(), residues.end(), count, threshold, is_confident);
  const auto last = std::search_n(residues.rbegin(), residues.rend(), count, threshold, is_confident);
  return {first - residues.begin(), first == residues.end() ? 0 : last - residues.rbegin()};
}

}  // namespace

void check_predicted_ends(std::vector<Polymer>& polymers, const StructureFile& file,
                          std::optional<double> trim, Changes& changes) {
  const auto scale = plddt_scale(polymers, file, trim.has_value());
  if (!scale && trim) {
    fail(Fault::usage, "--trim: it has no pLDDTs, as a predicted model would", "leave the option out");
  }
  if (!scale) return;
  const std::string text =
      trim ? fmt::format("ends with a pLDDT below {} are trimmed", *trim)
           : "the prediction could not place ends with a pLDDT below 50, and they make the box "
             "larger; --trim 70 cuts them off";
  for (Polymer& polymer : polymers) {
    std::vector<SystemResidue>& residues = polymer.residues;
    const auto [before, after] =
        unsure_ends(residues, static_cast<float>(trim.value_or(very_low_plddt)) / *scale);
    if (trim && before == std::ssize(residues)) {
      fail(Fault::usage, "--trim: nothing would be left of the chain of " + label_of(residues[0]),
           "give a lower pLDDT, or name the other chains with --chains");
    }
    for (const auto& [count, first] :
         {std::pair(before, residues.begin()), {after, residues.end() - after}}) {
      if (count < (trim ? 1 : shortest_flagged_end)) continue;
      changes.add("low_confidence", text, count_of(count, "residue") + " from " + label_of(*first))
          .is_warning = !trim;
    }
    if (trim) residues = {residues.begin() + before, residues.end() - after};
  }
}

}  // namespace molrun::preparation
