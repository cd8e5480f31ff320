// Reading files with libgromacs, by way of the bridge: molrun-gromacs, a small program that links that
// library.
#pragma once

#include "analysis/trajectory/topology.hpp"
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// A topology file to read, and the selections to evaluate on it.
struct TopologyQuery {
  fs::path file;        // tpr, gro or pdb
  fs::path index_file;  // empty for the default groups
  Strings selections;
};

Command bridge_command(const fs::path& bridge, const Strings& args);

// Gives nothing for a .tpr file that is newer than the library, or if the bridge was not built.
// `release_year` is that of the GROMACS that wrote the file, or 0.
std::optional<Topology> ask_bridge(const fs::path& bridge, const TopologyQuery& query, int release_year = 0);

// Writes the frames of a pdb, gro, g96 or tng file as TRR.
void convert_frames(const fs::path& bridge, const fs::path& from, const fs::path& to);

// What a GROMACS program said as it gave up, on one line. Empty if it said nothing of the kind.
std::string fatal_error_in(std::string_view log);

}  // namespace molrun::analysis
