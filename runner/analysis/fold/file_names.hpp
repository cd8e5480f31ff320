// What the name of a structure file says, by the conventions of each engine.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The model and the job that a structure file belongs to, and the names that its confidence files would have.
struct ModelNaming {
  std::string model;
  std::string job;                   // empty if the engine gives each job a folder, and no prefix
  Strings confidences;               // earlier files take precedence
  std::optional<std::int64_t> rank;  // lower is better
  bool is_engines = false;           // no other file is likely to have such a name
};

// Empty unless it is a structure file.
std::string structure_stem(const fs::path& file);

// `order` is that of AlphaFold 2's ranking_debug.json, if there is one.
ModelNaming naming_of(const std::string& stem, const Strings& order);

}  // namespace molrun::analysis
