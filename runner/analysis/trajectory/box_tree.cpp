#include "analysis/trajectory/box_tree.hpp"

#include <algorithm>

namespace molrun::analysis {
namespace {

constexpr std::size_t points_in_a_leaf = 32;

Vec3 each_absolute(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }
Vec3 each_least(Vec3 a, Vec3 b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
Vec3 each_most(Vec3 a, Vec3 b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }

// A goal scores a squared distance, and the lowest score wins. Its bound is the lowest score that a point can
// have in a box with this middle and half size.
struct Shortest {
  static float score(Vec3 offset) { return squared(offset); }
  static float bound(Vec3 middle, Vec3 half) { return squared(each_most(each_absolute(middle) - half, {})); }
};

struct Longest {
  static float score(Vec3 offset) { return -squared(offset); }
  static float bound(Vec3 middle, Vec3 half) { return -squared(each_absolute(middle) + half); }
};

}  // namespace

BoxTree::BoxTree(std::vector<Vec3> points) : points_(std::move(points)), nodes_{{.end = points_.size()}} {
  nodes_.reserve(points_.size() / 4);
  std::vector<Vec3> spare(points_.size());
  for (std::size_t index = 0; index < nodes_.size(); ++index) split(index, spare);
}

// Across the middle of its longest side.
void BoxTree::split(std::size_t index, std::span<Vec3> spare) {
  Node node = nodes_[index];
  const auto own = std::span(points_).subspan(node.begin, node.end - node.begin);
  Vec3 low = own.front();
  Vec3 high = low;
  for (const Vec3 point : own) {
    low = each_least(low, point);
    high = each_most(high, point);
  }
  node.middle = 0.5F * (low + high);
  node.half_size = 0.5F * (high - low);
  if (own.size() > points_in_a_leaf) {
    const auto [x, y, z] = node.half_size;
    float Vec3::*const axis = x >= std::max(y, z) ? &Vec3::x : y >= z ? &Vec3::y : &Vec3::z;
    std::size_t lower = 0;
    std::size_t upper = 0;
    for (const Vec3& point : own) {  // a partition without a branch, which could not be predicted
      const std::size_t is_lower = point.*axis < node.middle.*axis ? 1 : 0;
      spare[upper] = point;
      own[lower] = point;
      lower += is_lower;
      upper += 1 - is_lower;
    }
    std::ranges::copy(spare.first(upper), own.subspan(lower).begin());
    const std::size_t cut = node.begin + (lower == 0 ? own.size() / 2 : lower);
    node.first_half = nodes_.size();
    nodes_.insert(nodes_.end(), {{.begin = node.begin, .end = cut}, {.begin = cut, .end = node.end}});
  }
  nodes_[index] = node;
}

template <typename Goal>
void BoxTree::search(const Node& own, const BoxTree& other, const Node& theirs, Vec3 shift,
                     float& best) const {
  const auto bound = [&](const Node& a, const Node& b) {
    return Goal::bound(b.middle + shift - a.middle, a.half_size + b.half_size);
  };
  if (bound(own, theirs) >= best) return;
  if (own.first_half == 0 && theirs.first_half == 0) {
    for (std::size_t i = own.begin; i < own.end; ++i) {
      const Vec3 from = points_[i] - shift;
      if (Goal::bound(theirs.middle - from, theirs.half_size) >= best) continue;
      for (std::size_t j = theirs.begin; j < theirs.end; ++j) {
        best = std::min(best, Goal::score(other.points_[j] - from));
      }
    }
    return;
  }
  using Pair = std::pair<const Node*, const Node*>;
  const bool opens_own =
      theirs.first_half == 0 || (own.first_half != 0 && squared(own.half_size) > squared(theirs.half_size));
  const auto half = [&](std::size_t i) {
    return opens_own ? Pair(&nodes_[own.first_half + i], &theirs)
                     : Pair(&own, &other.nodes_[theirs.first_half + i]);
  };
  const std::size_t likelier =
      bound(*half(1).first, *half(1).second) < bound(*half(0).first, *half(0).second) ? 1 : 0;
  for (const auto& [a, b] : {half(likelier), half(1 - likelier)}) search<Goal>(*a, other, *b, shift, best);
}

float BoxTree::distance_to(const BoxTree& other, std::vector<Vec3> shifts) const {
  const Node& own = nodes_.front();
  const Node& theirs = other.nodes_.front();
  std::ranges::sort(shifts, {}, [&](Vec3 shift) {
    return Shortest::bound(theirs.middle + shift - own.middle, own.half_size + theirs.half_size);
  });
  float best = INFINITY;
  for (const Vec3 shift : shifts) search<Shortest>(own, other, theirs, shift, best);
  return std::sqrt(best);
}

float BoxTree::diameter() const {
  float best = 0;
  search<Longest>(nodes_.front(), *this, nodes_.front(), {}, best);
  return std::sqrt(std::abs(best));
}

std::vector<Vec3> neighbouring_images(const Box& box, int reach) {
  std::vector<Vec3> shifts{{}};
  for (const Vec3 edge : {box.a, box.b, box.c}) {
    for (std::size_t i = 0, before = squared(edge) > 0 ? shifts.size() : 0; i < before; ++i) {
      for (int times = -reach; times <= reach; ++times) {
        if (times != 0) shifts.push_back(shifts[i] + static_cast<float>(times) * edge);
      }
    }
  }
  return shifts;
}

}  // namespace molrun::analysis
