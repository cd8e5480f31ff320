// The largest eigenvalues of a symmetric matrix, and their eigenvectors.
#pragma once

#include <span>
#include <vector>

namespace molrun::analysis {

// An eigenvalue and its eigenvector, of length one.
struct Eigenpair {
  double value = 0;
  std::vector<double> vector;
};

// Up to `count` of them, the largest first; fewer if the rest are zero. The matrix has `size` rows, is given
// on and above its diagonal, and has no negative eigenvalue.
std::vector<Eigenpair> largest_eigenpairs(std::span<const double> matrix, std::size_t size,
                                          std::size_t count);

}  // namespace molrun::analysis
