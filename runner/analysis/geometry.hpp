// Positions, and the periodic box around them.
#pragma once

#include <cmath>
#include <initializer_list>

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
inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float squared(Vec3 a) { return dot(a, a); }
inline float norm(Vec3 a) { return std::sqrt(squared(a)); }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The dihedral angle of three bonds in a row, in degrees from -180 to 180, with IUPAC's sign.
inline float dihedral_angle(Vec3 first, Vec3 second, Vec3 third) {
  const Vec3 normal = cross(second, third);
  return 57.29577951F * std::atan2(norm(second) * dot(first, normal), dot(cross(first, second), normal));
}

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

// The shortest image of a displacement of any length. In a slanted box, that may lie outside the brick.
inline Vec3 shortest_image(Vec3 d, const Box& box) {
  const Vec3 in_brick = nearest_image(d, box);
  if (box.b.x == 0 && box.c.x == 0 && box.c.y == 0) return in_brick;
  Vec3 shortest = in_brick;
  for (const float layer : {-1.0F, 0.0F, 1.0F}) {
    for (const float row : {-1.0F, 0.0F, 1.0F}) {
      const Vec3 image = nearest_image(in_brick + layer * box.c + row * box.b, {box.a, {}, {}});
      if (squared(image) < squared(shortest)) shortest = image;
    }
  }
  return shortest;
}

inline Vec3 middle_of(const Box& box) { return 0.5F * (box.a + box.b + box.c); }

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
