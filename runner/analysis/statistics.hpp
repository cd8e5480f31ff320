// Summaries of many numbers.
#pragma once

#include <span>
#include <vector>

namespace molrun {

struct Dispersion {
  double median = 0;
  double min = 0;
  double max = 0;
};

// `samples` must not be empty.
Dispersion dispersion_of(std::vector<double> samples);

double mean_of(std::span<const double> samples);

// Of the mean of two or more independent samples.
double standard_error_of(std::span<const double> samples);

// A square matrix of so many rows, shrunk to `side` rows, which may not be more.
std::vector<float> block_means(std::span<const float> matrix, std::size_t size, std::size_t side);

}  // namespace molrun
