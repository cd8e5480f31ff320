#include "workloads/fold/input/own_alignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/formats/alignment.hpp"
#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "support/pattern.hpp"
#include "workloads/fold/input/sequence.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* merged_alignment = "unpaired.a3m";  // in a folder that `msa` has written

// The first line that is not empty.
std::string first_line_of(const fs::path& file) {
  struct Found {
    std::string line;
  };
  try {
    analysis::for_each_unpacked_block(file, [](std::string_view block) {
      block = trim(block.substr(block.starts_with("\xEF\xBB\xBF") ? 3 : 0));
      throw Found{std::string(block.substr(0, block.find_first_of("\r\n")))};
    });
  } catch (const Found& found) {
    return found.line;
  }
  return "";
}

bool is_colabfold_header(const std::string& line) {
  return Pattern(R"(^#\d{1,9}(,\d{1,9})*\s+\d+(,\d+)*\s*$)", Pattern::Use::match).matches(line);
}

std::int64_t count_differences(const std::string& a, const std::string& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), std::int64_t{0}, std::plus(), std::not_equal_to());
}

// The protein may be a part of a query, or differ from one in a tenth of its residues.
bool align_with(plan::Entity& protein, const std::vector<InputChain>& queries) {
  const auto take = [&](const plan::Entity& query, std::size_t offset) {
    protein.alignment = query.alignment;
    protein.first_column = query.first_column + static_cast<int>(offset);
    protein.is_single_sequence = false;
    return true;
  };
  for (const InputChain& query : queries) {
    if (query.molecule.sequence == protein.sequence) return take(query.molecule, 0);
  }
  for (const InputChain& chain : queries) {
    const plan::Entity& query = chain.molecule;
    if (const std::size_t at = query.sequence.find(protein.sequence); at != std::string::npos) {
      return take(query, at);
    }
    if (query.sequence.size() != protein.sequence.size()) continue;
    const std::int64_t differences = count_differences(query.sequence, protein.sequence);
    if (10 * differences > std::ssize(query.sequence)) continue;
    warn(fmt::format("{} is used for a chain that differs from its first sequence in {}",
                     query.alignment.string(), count_of(differences, "residue")));
    return take(query, 0);
  }
  return false;
}

[[noreturn]] void reject_stranger(const fs::path& file) {
  fail(Fault::usage, file.string() + ": it is not the alignment of the protein that it is given for",
       "its first sequence has to be the protein that is folded, tags included");
}

// An engine would take the alignments that its own input names.
void forget_own_alignments(InputTarget& input) {
  const auto has_own = [](const InputChain& chain) {
    const plan::Entity& entity = chain.molecule;
    return !entity.alignment.empty() || entity.is_single_sequence || entity.is_aligned_in_own_input;
  };
  if (input.target.own_input.empty() || std::ranges::none_of(input.chains, has_own)) return;
  if (!input.target.own_key.empty()) {
    fail(Fault::usage, "--msa cannot replace the alignments in the file of " + input.target.name,
         "change them in the file");
  }
  input.target.own_input.clear();
}

void drop_alignments(InputTargets& targets) {
  for (InputTarget& target : targets) {
    for (InputChain& chain : target.chains) {
      chain.molecule.alignment.clear();
      chain.molecule.first_column = 0;
      chain.molecule.is_single_sequence = is_protein(chain.molecule);
    }
  }
}

std::vector<fs::path> alignments_in(const fs::path& path) {
  if (!fs::is_directory(path) || is_present(path / merged_alignment)) return {path};
  std::vector<fs::path> found;
  for (const fs::path& entry : fs::directory_iterator(path)) {
    if (fs::is_directory(entry) ? is_present(entry / merged_alignment) : is_alignment_file(entry)) {
      found.push_back(entry);
    }
  }
  if (found.empty()) fail(Fault::usage, path.string() + ": no alignment is in it", "name an a3m file");
  std::ranges::sort(found);
  return found;
}

}  // namespace

bool is_alignment_file(const fs::path& file) {
  const std::string extension = lower_case(analysis::name_without_gz(file).extension().string());
  if (is_one_of(extension, {".a3m", ".a2m", ".afa", ".sto", ".stk"})) return true;
  const std::string line = first_line_of(file);
  return line.starts_with("# STOCKHOLM") || is_colabfold_header(line);
}

InputTarget read_alignment_as_target(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / merged_alignment : path;
  const std::string query = analysis::read_alignment(file).front();
  const std::string header = first_line_of(file);
  Strings lengths{std::to_string(query.size())};
  Strings copies{"1"};
  if (is_colabfold_header(header)) {
    const Strings fields = words(header.substr(1));
    lengths = split(fields[0], ',');
    copies = split(fields[1], ',');
  }
  const auto add = [](std::size_t sum, const std::string& length) { return sum + std::stoul(length); };
  if (lengths.size() != copies.size() ||
      std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}, add) != query.size()) {
    fail(Fault::usage,
         fmt::format("{}:1: the lengths and copies do not fit the first sequence, which has {}",
                     file.string(), count_of(std::ssize(query), "residue")),
         "the first sequence has to be all distinct chains in a row, as ColabFold writes it");
  }
  InputTarget target;
  for (std::size_t part = 0, column = 0; part < lengths.size(); column += std::stoul(lengths[part++])) {
    at_place(file.string(), [&] {
      plan::Entity protein =
          polymer_of(plan::EntityKind::protein, query.substr(column, std::stoul(lengths[part])));
      protein.alignment = absolute_path(path);
      protein.first_column = static_cast<int>(column);
      add_copies(target, {protein}, read_copies(copies[part]));
    });
  }
  return target;
}

void assign_alignments(InputTargets& targets, const Strings& paths) {
  for (InputTarget& target : targets) forget_own_alignments(target);
  if (paths.size() == 1 && lower_case(paths[0]) == "none") return drop_alignments(targets);
  std::vector<InputChain> queries;
  std::vector<fs::path> unused;
  for (const std::string& path : paths) {
    for (const fs::path& file : alignments_in(path)) {
      std::ranges::copy(read_alignment_as_target(file).chains, std::back_inserter(queries));
    }
    unused.push_back(absolute_path(path));
  }
  std::map<std::string, plan::Entity> by_sequence;
  for (InputTarget& target : targets) {
    for (InputChain& chain : target.chains) {
      if (!is_protein(chain.molecule)) continue;
      const auto [entry, is_new] = by_sequence.try_emplace(chain.molecule.sequence);
      plan::Entity& known = entry->second;
      if (is_new) known.sequence = entry->first;
      if (is_new && align_with(known, queries)) {
        std::erase_if(unused, [&](const fs::path& path) { return is_within(known.alignment, path); });
      }
      if (known.alignment.empty()) continue;
      std::tie(chain.molecule.alignment, chain.molecule.first_column) =
          std::tie(known.alignment, known.first_column);
      chain.molecule.is_single_sequence = false;
    }
  }
  if (!unused.empty()) reject_stranger(unused.front());
}

void locate_in_alignment(plan::Entity& protein, const fs::path& folder_of_input) {
  // Boltz takes a relative path from where it is started.
  const fs::path beside = folder_of_input / protein.alignment;
  const fs::path file = is_present(beside) || !is_present(protein.alignment) ? beside : protein.alignment;
  if (!align_with(protein, read_alignment_as_target(file).chains)) reject_stranger(file);
}

}  // namespace molrun::workloads
