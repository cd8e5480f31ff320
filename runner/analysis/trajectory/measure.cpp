#include "analysis/trajectory/measure.hpp"

#include <fmt/core.h>

namespace molrun::analysis {

std::string selection_key(const std::string& option, std::size_t index) {
  return index == 0 ? option : fmt::format("{} {}", option, index + 1);
}

Strings MeasureKind::selection_keys(const MeasureSettings& settings) const {
  Strings keys;
  if (uses_selection()) keys.emplace_back("select");
  if (follows_fit() && settings.atoms.contains("fit")) keys.emplace_back("fit");
  for (const MeasureOption& option : options) {
    for (std::size_t i = 0; settings.atoms.contains(selection_key(option.name, i)); ++i) {
      keys.push_back(selection_key(option.name, i));
    }
  }
  return keys;
}

// A GPU gets one frame at a time, so it gains only where a single frame has much work.
Kernels& MeasureContext::kernels_for_neighbours(std::size_t atoms, float cutoff) const {
  constexpr double atoms_in_a_cubic_nm = 100;
  constexpr double least_candidates = 3e6;
  const double candidates = static_cast<double>(atoms) * atoms_in_a_cubic_nm * std::pow(2 * cutoff + 0.4, 3);
  if (candidates < least_candidates) return backend.for_distances(0);
  const double frames = 1 / reader.parts().share_up_to(reader.walk_headers().next().value());
  return backend.for_distances(frames * candidates);
}

std::string in_frames(std::size_t count, const FramesRead& frames) {
  return fmt::format("in {:.3g}% of the frames",
                     100 * static_cast<double>(count) / static_cast<double>(frames.count));
}

}  // namespace molrun::analysis
