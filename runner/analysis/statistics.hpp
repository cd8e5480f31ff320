// Summaries of many numbers.
#pragma once

#include <span>
#include <vector>

namespace molrun::analysis {

// The median and the range of some samples.
struct Dispersion {
  double median = 0;
  double min = 0;
  double max = 0;
};

// `samples` must not be empty.
Dispersion dispersion_of(std::vector<double> samples);

double mean_of(std::span<const double> samples);

// Of equal values, the first counts. `values` must not be empty.
std::size_t index_of_highest(std::span<const double> values);

// The standard error of the mean of two or more independent samples.
double standard_error_of(std::span<const double> samples);

// Shrinks a square matrix of `size` rows to `side` rows, by averaging blocks. `side` must not exceed `size`.
std::vector<float> block_means(std::span<const float> matrix, std::size_t size, std::size_t side);

// The same for a matrix that comes row by row.
class BlockMeans {
 public:
  BlockMeans(std::size_t size, std::size_t side) : side_(side), sums_(size) {}

  void add_row(std::span<const float> row);

  // Both need all the rows.
  [[nodiscard]] const std::vector<float>& means() const { return means_; }
  [[nodiscard]] double mean_of_all() const { return total_ / static_cast<double>(rows_ * rows_); }

 private:
  std::size_t side_;
  std::vector<float> sums_;  // of each column, over the rows of the present block
  std::vector<float> means_;
  std::size_t rows_ = 0;
  double total_ = 0;
};

}  // namespace molrun::analysis
