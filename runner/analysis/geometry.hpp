// Positions, and the periodic box around them.
#pragma once

#include <cmath>

namespace molrun::analysis {

// A 3D vector: a position or a displacement.
struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

inline bool is_same(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(float factor, Vec3 a) { return {factor * a.x, factor * a.y, factor * a.z}; }
inline float squared(Vec3 a) { return a.x * a.x + a.y * a.y + a.z * a.z; }

// The three edge vectors of a periodic box, as GROMACS stores them: a lies along x, and b in the plane of x
// and y. An edge of zero is not periodic.
struct Box {
  Vec3 a;
  Vec3 b;
  Vec3 c;
};

// A PDB file without a unit cell often names a cube of one angstrom.
inline Box unless_placeholder(const Box& box) { return box.a.x < 0.11F ? Box{} : box; }

inline double volume(const Box& box) { return static_cast<double>(box.a.x) * box.b.y * box.c.z; }

// The image of a displacement that lies in the brick around the origin. If any image is shorter than half
// of every side of that brick, it is this one.
inline Vec3 nearest_image(Vec3 d, const Box& box) {
  if (2 * std::abs(d.z) > box.c.z && box.c.z > 0) d = d - std::round(d.z / box.c.z) * box.c;
  if (2 * std::abs(d.y) > box.b.y && box.b.y > 0) d = d - std::round(d.y / box.b.y) * box.b;
  if (2 * std::abs(d.x) > box.a.x && box.a.x > 0) d = d - std::round(d.x / box.a.x) * box.a;
  return d;
}

// The periodic image of `point` that is nearest to `anchor`. If that is `point` itself, no bit of it changes.
inline Vec3 image_near(Vec3 anchor, Vec3 point, const Box& box) {
  const Vec3 offset = point - anchor;
  const Vec3 image = nearest_image(offset, box);
  return is_same(image, offset) ? point : point + (image - offset);
}

// Within this distance no atom sees two images of another. It is the limit that the gmx tools keep to.
inline float longest_cutoff(const Box& box) {
  const float edge = std::sqrt(std::fmin(squared(box.a), std::fmin(squared(box.b), squared(box.c))));
  return std::fmin(edge / 2, std::fmin(box.a.x, std::fmin(box.b.y - std::abs(box.c.y), box.c.z)));
}

}  // namespace molrun::analysis
