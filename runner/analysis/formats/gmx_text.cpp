#include "analysis/formats/gmx_text.hpp"

#include <limits>

#include "analysis/trajectory/elements.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

[[noreturn]] void reject(std::string_view line) {
  fail(Fault::work, "molrun cannot understand this output of GROMACS: " + printable(trim(line)),
       "choose another GROMACS with --image, or give a gro file as the topology");
}

// From the end of `key` to the next of `ends`.
std::string_view field(std::string_view line, std::string_view key, std::string_view ends = ",}") {
  const std::size_t at = line.find(key);
  if (at == std::string_view::npos) reject(line);
  const std::string_view rest = trim(line.substr(at + key.size()));
  return rest.substr(0, rest.find_first_of(ends));
}

template <typename Number>
Number number(std::string_view text) {
  const auto value = parse_number(trim(text));
  using Range = std::numeric_limits<Number>;
  if (!value || *value < Range::lowest() || *value > Range::max()) reject(text);
  return static_cast<Number>(*value);
}

Atom& entry_of(std::vector<Atom>& list, std::size_t index, std::string_view line) {
  if (index >= list.size()) reject(line);
  return list[index];
}

Vec3 vector_in(std::string_view line) {
  const Strings parts = split(field(line, "={", "}"), ',');
  if (parts.size() != 3) reject(line);
  return {number<float>(parts[0]), number<float>(parts[1]), number<float>(parts[2])};
}

// "0 type=225 (BONDS)   0   4"
void read_interaction(std::string_view line, MoleculeKind& kind) {
  const std::string_view type = field(line, "(", ")");
  const bool is_bond =
      type.ends_with("BONDS") || is_one_of(type, {"CONSTR", "SETTLE", "MORSE", "POLARIZATION"});
  const Strings atoms = words(field(line, ")"));
  for (std::size_t i = 1; i < atoms.size(); ++i) {
    (is_bond ? kind.bonds : kind.ties)
        .push_back({number<std::uint32_t>(atoms[0]), number<std::uint32_t>(atoms[i])});
  }
}

// The atoms are listed twice, for masses and for names, and then come the residues.
void read_molecule_line(std::string_view line, MoleculeKind& kind, std::vector<Atom>& residues) {
  if (line.starts_with("atom[") && contains(line, "={type=")) {
    kind.atoms.push_back({.residue_index = number<std::uint32_t>(field(line, "resind=")),
                          .mass = number<float>(field(line, " m=")),
                          .element = contains(line, "atomnumber=")
                                         ? element_symbol(number<int>(field(line, "atomnumber=")))
                                         : ""});
  } else if (line.starts_with("atom[")) {
    entry_of(kind.atoms, number<std::uint32_t>(field(line, "[", "]")), line).name =
        field(line, "name=\"", "\"");
  } else if (line.starts_with("residue[")) {
    residues.push_back({.residue = std::string(field(line, "name=\"", "\"")),
                        .residue_number = number<int>(field(line, "nr="))});
  } else if (line.starts_with("excls:")) {
    for (Atom& atom : kind.atoms) {
      atom.residue = entry_of(residues, atom.residue_index, line).residue;
      atom.residue_number = residues[atom.residue_index].residue_number;
    }
    residues.clear();
  } else if (contains(line, " type=") && contains(line, ") ")) {
    read_interaction(line, kind);
  }
}

}  // namespace

Topology read_gmx_dump(const fs::path& file) {
  Topology topology;
  std::vector<Atom> residues;
  std::vector<Vec3> edges;
  for_each_line(file, [&](std::string_view text) {
    const std::string_view line = trim(text);
    if (line.starts_with("x[")) {
      topology.positions.push_back(vector_in(line));
    } else if (line.starts_with("box[")) {
      edges.push_back(vector_in(line));
    } else if (line.starts_with("pbc ")) {
      topology.periodicity = field(line, "=");
    } else if (line.starts_with("moltype (")) {
      topology.kinds.emplace_back();
    } else if (line.starts_with("moltype ")) {
      topology.blocks.push_back({.kind = number<std::uint32_t>(field(line, "=", " "))});
    } else if (line.starts_with("#molecules") && !topology.blocks.empty()) {
      topology.blocks.back().count = number<std::uint32_t>(field(line, "="));
    } else if (!topology.kinds.empty()) {
      read_molecule_line(line, topology.kinds.back(), residues);
    }
  });
  if (edges.size() != 3) reject("no box");
  topology.box = {edges[0], edges[1], edges[2]};
  return topology;
}

std::vector<IndexGroup> read_index_groups(const fs::path& file) {
  std::vector<IndexGroup> groups;
  for_each_line(file, [&](std::string_view line) {
    if (line.starts_with('[')) {
      return groups.push_back({std::string(trim(line.substr(1, line.rfind(']') - 1)))});
    }
    for (const std::string& word : words(line)) {
      if (groups.empty()) reject(line);
      groups.back().atoms.push_back(number<std::uint32_t>(word) - 1);
    }
  });
  return groups;
}

}  // namespace molrun::analysis
