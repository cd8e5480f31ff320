// By the method of Lanczos, which needs only some dozens of products with the matrix.
#include "analysis/eigenvectors.hpp"

#include <Eigen/Eigenvalues>

#include <random>

namespace molrun::analysis {

std::vector<Eigenpair> largest_eigenpairs(std::span<const double> matrix, std::size_t size,
                                          std::size_t count) {
  using Eigen::Index;
  using Eigen::MatrixXd;
  using Eigen::VectorXd;
  const auto rows = static_cast<Index>(size);
  const Eigen::Map<const MatrixXd> stored(matrix.data(), rows, rows);  // by columns, so it is the lower half
  const double negligible = 1e-7 * stored.trace();  // the matrix has been summed in single precision
  const Index most_steps = std::min<Index>(rows, 400);
  MatrixXd basis(rows, most_steps);
  VectorXd diagonal(most_steps);
  VectorXd beside(most_steps);
  std::mt19937 random(1);
  VectorXd next(rows);
  for (double& value : next) value = static_cast<double>(random()) / std::mt19937::max() - 0.5;

  Eigen::SelfAdjointEigenSolver<MatrixXd> small;
  Index steps = 0;
  for (bool is_done = false; !is_done;) {
    basis.col(steps) = next.normalized();
    next.setZero();
    for (Index i = 0; i < rows; ++i) {
      const auto below = stored.col(i).tail(rows - i - 1);
      next[i] += stored(i, i) * basis(i, steps) + below.dot(basis.col(steps).tail(below.size()));
      next.tail(below.size()) += basis(i, steps) * below;
    }
    diagonal[steps] = next.dot(basis.col(steps));
    const auto known = basis.leftCols(steps + 1);
    for (int round = 0; round < 2; ++round) next -= known * (known.transpose() * next).eval();
    beside[steps] = next.norm();
    is_done = beside[steps] <= 1e-3 * negligible || steps + 1 == most_steps;
    if ((++steps % 10 != 0 || steps < static_cast<Index>(count)) && !is_done) continue;
    small.computeFromTridiagonal(diagonal.head(steps), beside.head(steps - 1));
    const Index wanted = std::min(steps, static_cast<Index>(count));
    const auto residuals =
        beside[steps - 1] * small.eigenvectors().row(steps - 1).tail(wanted).transpose().array().abs();
    is_done = is_done || (residuals <= 1e-4 * small.eigenvalues().tail(wanted).array() + negligible).all();
  }

  std::vector<Eigenpair> pairs;
  for (Index i = steps; i-- > 0 && pairs.size() < count && small.eigenvalues()[i] > negligible;) {
    const VectorXd vector = basis.leftCols(steps) * small.eigenvectors().col(i);
    pairs.push_back({small.eigenvalues()[i], {vector.begin(), vector.end()}});
  }
  return pairs;
}

}  // namespace molrun::analysis
