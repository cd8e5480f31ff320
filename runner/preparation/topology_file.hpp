// Reading GROMACS's text topologies. libgromacs cannot do it without a structure and settings, and ends the
// process on a fault.
#pragma once

#include <functional>
#include <map>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::preparation {

// The name in a line such as "[ atoms ]"; empty for any other line.
std::string section_of(std::string_view line);

// Calls `visit` with the section and the fields of each line that counts when nothing is defined. For the
// line that opens a section, there are no fields.
void for_each_entry(const std::string& text,
                    const std::function<void(const std::string&, const Strings&)>& visit);

// A topology with the user's included files pasted in. It still includes GROMACS's own force fields.
struct StandaloneTopology {
  std::string text;
  // Each included file, and a relative path below the topology's folder at which a copy would be found.
  std::vector<std::pair<fs::path, fs::path>> includes;
  Strings relocated;  // the includes that were found by their file's name, and not where they point
};

StandaloneTopology read_with_includes(const fs::path& file);

// A line of a topology's [ atoms ].
struct TopologyAtom {
  std::string name;
  std::string type;
  std::string residue;
  std::string residue_number;
  double charge = 0;
};

bool is_hydrogen(const TopologyAtom& atom);

// A topology's [ moleculetype ], with its atoms and bonds.
struct MoleculeType {
  std::string name;
  std::vector<TopologyAtom> atoms;
  std::vector<std::pair<std::size_t, std::size_t>> bonds;  // by indices from 0
};

// The molecule types that a topology's text defines, and how many of each it has.
struct TopologyContent {
  std::vector<MoleculeType> types;
  std::vector<std::pair<std::string, std::int64_t>> molecules;
  bool is_charmm = false;
};

TopologyContent parse_topology(const std::string& text);

}  // namespace molrun::preparation
