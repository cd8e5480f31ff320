// AlphaFold 3's input, which is JSON in its own dialect or in its server's.
#pragma once

#include "plan/request.hpp"

namespace molrun {

// Each job of the files is a target, whose item is its JSON. Paths in that become absolute.
Axis read_alphafold3_jobs(const Strings& files);

struct AlphaFold3Input {
  std::string json;
  std::vector<fs::path> files;  // that it refers to
};

// Of such an item, or of one from FASTA. The job gets this name, and the seed if it has none.
AlphaFold3Input alphafold3_input(std::string_view item, const std::string& name, std::int64_t seed);

}  // namespace molrun
