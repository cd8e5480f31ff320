#include "workloads/alphafold/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "workloads/alphafold/fasta.hpp"
#include "workloads/alphafold/pair_list.hpp"

namespace molrun::workloads {
namespace {

using Targets = std::vector<FastaRecord>;

constexpr std::size_t most_changes_told = 10;

std::string stem_of(const fs::path& file) {
  return printable(analysis::name_without_gz(file).stem().string());
}

std::vector<fs::path> files_in(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  require_folder(path);
  std::vector<fs::path> files;
  Strings others;
  for (const fs::path& file : fs::directory_iterator(path)) {
    if (file.filename().string().starts_with('.')) continue;
    const std::string extension = lower_case(analysis::name_without_gz(file).extension().string());
    if (is_one_of(extension, {".fasta", ".fa", ".faa", ".fas", ".fsa", ".fst", ".pep", ".seq"})) {
      files.push_back(file);
    } else {
      others.push_back(file);
    }
  }
  if (!files.empty() && !others.empty()) {
    warn(fmt::format("left out, as not named like FASTA: {}{}", std::ranges::min(others),
                     others.size() > 1 ? fmt::format(" and {} more", others.size() - 1) : ""));
  }
  if (files.empty()) {
    fail(Fault::usage, path.string() + ": no .fasta, .fa or .faa file is in it", "name the files themselves");
  }
  std::ranges::sort(files);
  return files;
}

// A target for each file, or for each record.
Targets read_files(const Strings& paths, bool by_record, bool is_surely_protein) {
  Targets targets;
  Strings changes;
  for (const std::string& path : paths) {
    for (const fs::path& file : files_in(path)) {
      const Fasta fasta =
          parse_fasta(analysis::read_unpacked(file, most_input_bytes), file, is_surely_protein);
      append(changes, fasta.changes);
      if (!by_record) targets.push_back({stem_of(file)});
      for (const FastaRecord& record : fasta.records) {
        if (by_record) targets.push_back({record.name.empty() ? stem_of(file) : record.name});
        append(targets.back().chains, record.chains);
      }
    }
  }
  for (std::size_t i = 0; i < std::min(changes.size(), most_changes_told); ++i) warn(changes[i]);
  if (changes.size() > most_changes_told) {
    warn(fmt::format("and {} more such changes", changes.size() - most_changes_told));
  }
  return targets;
}

// Of A with B and B with A, only the first is kept.
Targets screen(const Targets& baits, const Targets& candidates) {
  if (baits.size() * candidates.size() > most_pairs) {
    fail(Fault::usage, fmt::format("--pairs: that makes over {} pairs", most_pairs),
         "split the screen into several");
  }
  Targets pairs;
  std::set<std::pair<std::string, std::string>> seen;
  for (const FastaRecord& bait : baits) {
    for (const FastaRecord& candidate : candidates) {
      const std::string a = bait.name + ">" + join(bait.chains, ":");
      const std::string b = candidate.name + ">" + join(candidate.chains, ":");
      if (seen.insert(std::minmax(a, b)).second) pairs.push_back(complex_of(bait, candidate));
    }
  }
  return pairs;
}

Targets targets_of(const Strings& operands, plan::Request& request) {
  const auto take = [&](const char* name) {
    const auto entry = request.params.extract(name);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  };
  const auto is_set = [&](const char* name) { return parse_bool(take(name).value_or("")).value_or(false); };
  const auto pairs = take("pairs");
  const auto pair_list = take("pair_list");
  const bool is_protein = is_set("protein");
  if (operands.empty()) {
    fail(Fault::usage, "there is nothing to predict", "name a FASTA file after the recipe");
  }
  if (pairs && pair_list) {
    fail(Fault::usage, "--pairs and --pair-list both say which pairs", "give one of them");
  }
  const Targets given = read_files(operands, is_set("each") || pairs || pair_list, is_protein);
  if (pairs) return screen(given, read_files({*pairs}, true, is_protein));
  return pair_list ? read_pair_list(*pair_list, given) : given;
}

}  // namespace

plan::Axis read_targets(const Strings& operands, plan::Request& request) {
  plan::Axis batch;
  for (const auto& [name, chains] : targets_of(operands, request)) {
    if (chains.size() > chain_letters.size()) {
      fail(Fault::usage,
           fmt::format("{} would be one complex of {} chains, and AlphaFold takes 62", name, chains.size()),
           "to predict each sequence by itself, add --each");
    }
    batch.values.push_back(name);
    batch.targets.push_back({chains});
  }
  return batch;
}

void give_targets(plan::Axis batch, plan::Request& request) {
  batch.name = "target";
  if (batch.targets.size() == 1) {
    request.params.emplace(batch.name, batch.values.front());
    request.target = batch.targets.front();
    return;
  }
  if (request.params.contains(batch.name)) {
    fail(Fault::usage, "--target names one prediction, and these are several", "leave it out");
  }
  std::map<std::string, int> uses;
  for (std::string& name : batch.values) {
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
  }
  request.sweep.insert(request.sweep.begin(), std::move(batch));
}

}  // namespace molrun::workloads
