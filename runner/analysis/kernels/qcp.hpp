// The RMSD after superposition, without the rotation: Theobald's quaternion characteristic polynomial
// (Acta Cryst. A61, 478). In doubles, since the RMSD is a small difference of large sums.
#pragma once

#include <cmath>

#if defined(__HIP__) || defined(__CUDACC__)
#define MOLRUN_ANYWHERE __host__ __device__ inline
#else
#define MOLRUN_ANYWHERE [[gnu::always_inline]] inline
#endif

namespace molrun::qcp {

// Newton's method doubles its digits in each step, except for atoms on a line, where it gains one bit.
inline constexpr int most_steps = 60;
inline constexpr double tolerance = 1e-11;

struct Row {
  double x, y, z;
};

// t^4 + c2 t^2 + c1 t + c0, whose largest root is the largest overlap that a rotation can give.
struct Quartic {
  double c2, c1, c0;
};

MOLRUN_ANYWHERE double dot(Row a, Row b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// Of the rows of the two structures' covariance.
MOLRUN_ANYWHERE Quartic quartic_of(Row a, Row b, Row c) {
  const double aa = dot(a, a);
  const double bb = dot(b, b);
  const double cc = dot(c, c);
  const double ab = dot(a, b);
  const double ac = dot(a, c);
  const double bc = dot(b, c);
  const double trace = aa + bb + cc;
  const double determinant = dot(a, {b.y * c.z - b.z * c.y, b.z * c.x - b.x * c.z, b.x * c.y - b.y * c.x});
  return {-2 * trace, -8 * determinant,
          2 * (aa * aa + bb * bb + cc * cc) + 4 * (ab * ab + ac * ac + bc * bc) - trace * trace};
}

// How far to come down from t, which is above the root. A value that is lost in rounding moves nothing.
MOLRUN_ANYWHERE double descent(Quartic q, double t) {
  const double square = t * t;
  const double value = (square + q.c2) * square + q.c1 * t + q.c0;
  const double slope = (4 * square + 2 * q.c2) * t + q.c1;
  const double step = value / slope;
  return value > 2e-15 * square * square && slope > 0 ? step : 0;
}

// `ceiling` is the mean of the two structures' sums of squares, which no overlap exceeds.
MOLRUN_ANYWHERE float rmsd_from(double ceiling, double overlap) {
  return sqrtf(static_cast<float>(2 * (ceiling - overlap)));
}

}  // namespace molrun::qcp
