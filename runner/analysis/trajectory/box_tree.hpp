// The shortest and the longest distance between sets of points, at any range, without trying all pairs.
#pragma once

#include <span>
#include <vector>

#include "analysis/geometry.hpp"

namespace molrun::analysis {

// Points, halved again and again, with a bounding box around each half. Two boxes bound the distances between
// their points, and so most pairs of boxes need not be opened.
class BoxTree {
 public:
  // There has to be a point.
  explicit BoxTree(std::vector<Vec3> points);

  // The shortest distance to the other's points, moved by any of the shifts.
  [[nodiscard]] float distance_to(const BoxTree& other, std::vector<Vec3> shifts) const;

  // The longest distance between two of its own points.
  [[nodiscard]] float diameter() const;

 private:
  // A run of the points, and its bounding box. Unless it is a leaf, its halves follow each other.
  struct Node {
    Vec3 middle;
    Vec3 half_size;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t first_half = 0;  // 0 for a leaf
  };

  void split(std::size_t index, std::span<Vec3> spare);

  template <typename Goal>
  void search(const Node& own, const BoxTree& other, const Node& theirs, Vec3 shift, float& best) const;

  std::vector<Vec3> points_;
  std::vector<Node> nodes_;
};

// Zero, and then the shifts to a box's neighbours, up to `reach` boxes away along each periodic edge.
std::vector<Vec3> neighbouring_images(const Box& box, int reach);

}  // namespace molrun::analysis
