// The arrays in a Python pickle. Its instructions are read as data: nothing that they name is ever called.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun::analysis {

// A NumPy array of any rank, converted to floats.
struct NumberArray {
  std::vector<std::size_t> shape;  // empty for a single number
  std::vector<float> values;       // row by row
};

// Of a pickled dictionary, the entries with these keys: floats, or NumPy's or JAX's arrays of them.
std::map<std::string, NumberArray> read_pickled_arrays(std::string_view pickle, const Strings& keys);

}  // namespace molrun::analysis
