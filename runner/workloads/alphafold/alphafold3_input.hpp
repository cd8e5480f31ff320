// AlphaFold 3's input, which is JSON in its own dialect or in its server's.
#pragma once

#include "plan/request.hpp"

namespace molrun::workloads {

// Each job of the files is a target. Paths in its JSON become absolute.
plan::Axis read_alphafold3_jobs(const Strings& files);

// The input.json that AlphaFold 3 is given for one prediction, and the files that it refers to.
struct AlphaFold3Input {
  std::string json;
  std::vector<fs::path> files;  // that it refers to
};

// For such a target, or for one from FASTA. The job gets this name, and the seed if it has none.
AlphaFold3Input alphafold3_input(const plan::Target& target, const std::string& name, std::int64_t seed);

}  // namespace molrun::workloads
