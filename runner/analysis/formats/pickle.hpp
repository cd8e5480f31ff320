// The arrays in a Python pickle. Its instructions are read as data: nothing that they name is ever called.
#pragma once

#include <map>

#include "analysis/formats/stored_array.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// Of a pickled dictionary, the entries with these keys: floats, or NumPy's or JAX's arrays of them. They are
// read from `pickle`, which has to outlive them.
std::map<std::string, StoredArray> read_pickled_arrays(std::string_view pickle, const Strings& keys);

}  // namespace molrun::analysis
