// The RMSD after superposition, without the rotation: Theobald's quaternion characteristic polynomial
// (Acta Cryst. A61, 478). In doubles, since the RMSD is a small difference of large sums.
#pragma once

#if defined(__HIP__) || defined(__CUDA__)
#define MOLRUN_ANYWHERE __attribute__((device, always_inline)) inline
#else
#define MOLRUN_ANYWHERE [[gnu::always_inline]] inline
#endif

namespace molrun::analysis::qcp {

// Newton's method doubles its digits in each step, except for atoms on a line, where it gains one bit.
inline constexpr int most_steps = 60;
inline constexpr double tolerance = 1e-11;

// One row of a 3 by 3 matrix.
struct Row {
  double x, y, z;
};

// The polynomial t^4 + c2 t^2 + c1 t + c0. Its largest root is the largest overlap of two structures that a
// rotation can give.
struct Quartic {
  double c2, c1, c0;
};

MOLRUN_ANYWHERE double dot(Row a, Row b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// a, b and c are the rows of the two structures' covariance matrix.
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

// How far to come down from t, which is above the root. Once the value is lost in rounding, t is there;
// unless the slope has vanished too, at the double root of atoms on a line. That is then found as the slope's
// root.
MOLRUN_ANYWHERE double descent(Quartic q, double t) {
  const double square = t * t;
  const double value = (square + q.c2) * square + q.c1 * t + q.c0;
  const double slope = (4 * square + 2 * q.c2) * t + q.c1;
  const bool is_lost = value <= 2e-15 * square * square;
  const double rise = !is_lost ? value : slope < 3e-7 * square * t ? slope : 0;
  const double run = !is_lost ? slope : 12 * square + 2 * q.c2;
  const double step = rise / run;
  return run > 0 && rise > 0 ? step : 0;
}

// `ceiling` is the mean of the two structures' sums of squares, which no overlap exceeds.
MOLRUN_ANYWHERE float rmsd_from(double ceiling, double overlap) {
  return __builtin_sqrtf(static_cast<float>(2 * (ceiling - overlap)));
}

// `c` is the covariance, row by row.
MOLRUN_ANYWHERE float rmsd_of(const double* c, double ceiling) {
  const Quartic quartic = quartic_of({c[0], c[1], c[2]}, {c[3], c[4], c[5]}, {c[6], c[7], c[8]});
  double overlap = ceiling;
  for (int step = 0; step < most_steps; ++step) {
    const double down = descent(quartic, overlap);
    overlap -= down;
    if (down <= tolerance * overlap) break;
  }
  return rmsd_from(ceiling, overlap);
}

}  // namespace molrun::analysis::qcp
