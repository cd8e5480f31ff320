#include "preparation/membrane.hpp"

#include <algorithm>
#include <numbers>

#include "preparation/neighbours.hpp"

namespace molrun::preparation {
namespace {

constexpr float belt_thickness = 22;  // angstroms, like the next
constexpr float burial_radius = 10;
constexpr int most_neighbours_if_exposed = 15;
constexpr int directions = 200;
constexpr float least_score = 14;  // soluble proteins stay below 6, and receptors with seven helices pass 20
constexpr std::size_t shortest_barrel = 60;

// An exposed residue, and how much it speaks for lipid around it.
struct SurfacePoint {
  Vec3 position;
  float score;
};

float lipid_score(const std::string& name) {
  if (is_one_of(name, {"LEU", "ILE", "VAL", "PHE", "MET", "MSE", "CYS", "TRP"})) return 1;
  if (is_one_of(name, {"ASP", "GLU", "LYS", "ARG"})) return -2;
  if (is_one_of(name, {"ASN", "GLN", "HIS"})) return -1;
  return is_one_of(name, {"ALA", "TYR"}) ? 0.25F : -0.25F;
}

// A helix can cross a membrane, and so can the strands of a barrel. Those of a short peptide make a fibril.
bool can_cross(const std::vector<SystemResidue>& chain, std::size_t i) {
  return chain.size() >= shortest_barrel ||
         (i + 4 < chain.size() && distance(chain[i], "CA", chain[i + 4], "CA") < 7);
}

std::vector<SurfacePoint> surface_of(const std::vector<Polymer>& polymers) {
  std::vector<SurfacePoint> points;
  Neighbours<bool> index(burial_radius);
  for (const Polymer& polymer : polymers) {
    for (std::size_t i = 0; i < polymer.residues.size(); ++i) {
      const SystemResidue& residue = polymer.residues[i];
      const SystemAtom* atom = find_atom(residue, find_atom(residue, "CB") != nullptr ? "CB" : "CA");
      if (atom == nullptr) continue;
      points.push_back({atom->position,
                        std::min(lipid_score(residue.name), can_cross(polymer.residues, i) ? 1.0F : 0.0F)});
      index.add(atom->position, true);
    }
  }
  std::erase_if(points, [&](const SurfacePoint& point) {
    int neighbours = -1;
    index.for_each_near(point.position, [&](bool /*item*/, float /*length*/) { ++neighbours; });
    return neighbours > most_neighbours_if_exposed;
  });
  return points;
}

float best_belt_across(Vec3 normal, const std::vector<SurfacePoint>& points) {
  std::vector<std::pair<float, float>> scores;  // by height
  scores.reserve(points.size());
  for (const auto& [position, score] : points) {
    scores.emplace_back(normal.x * position.x + normal.y * position.y + normal.z * position.z, score);
  }
  std::ranges::sort(scores);
  float best = 0;
  float sum = 0;
  for (std::size_t top = 0, bottom = 0; top < scores.size(); ++top) {
    sum += scores[top].second;
    while (scores[top].first - scores[bottom].first > belt_thickness) sum -= scores[bottom++].second;
    best = std::max(best, sum);
  }
  return best;
}

}  // namespace

bool is_membrane_protein(const std::vector<Polymer>& polymers) {
  const std::vector<SurfacePoint> points = surface_of(polymers);
  float best = 0;
  for (int i = 0; i < directions; ++i) {  // a spiral that covers half a sphere evenly
    const float height = (static_cast<float>(i) + 0.5F) / directions;
    const float angle = static_cast<float>(i) * 2 * std::numbers::pi_v<float> / std::numbers::phi_v<float>;
    const float radius = std::sqrt(1 - height * height);
    best = std::max(best,
                    best_belt_across({radius * std::cos(angle), radius * std::sin(angle), height}, points));
  }
  return best >= least_score;
}

}  // namespace molrun::preparation
