#include "workloads/fold/input/sequence_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "workloads/fold/input/engine_input.hpp"
#include "workloads/fold/input/own_alignment.hpp"

namespace molrun::workloads {
namespace {

constexpr std::size_t most_changes_told = 10;
constexpr std::int64_t most_usual_records = 10;  // of one complex

std::string extension_of(const fs::path& file) {
  return lower_case(analysis::name_without_gz(file).extension().string());
}

std::string stem_of(const fs::path& file) {
  return printable(analysis::name_without_gz(file).stem().string());
}

bool is_named_like_fasta(const fs::path& file) {
  return is_one_of(extension_of(file), {".fasta", ".fa", ".faa", ".fas", ".fsa", ".fst", ".pep", ".seq"});
}

bool is_named_like_job(const fs::path& file) {
  return is_one_of(extension_of(file), {".json", ".yaml", ".yml"});
}

// Only files of one kind are taken, since the alignments beside sequences are usually those of the sequences.
std::vector<fs::path> files_in(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  require_folder(path);
  std::vector<fs::path> files(fs::directory_iterator(path), {});
  std::erase_if(files, [](const fs::path& file) { return file.filename().string().starts_with('.'); });
  std::ranges::sort(files);
  for (const auto is_of_kind : {is_named_like_fasta, is_named_like_job, is_named_like_input}) {
    const std::span others(std::stable_partition(files.begin(), files.end(), is_of_kind), files.end());
    if (others.size() == files.size()) continue;
    if (!others.empty()) {
      warn(fmt::format("left out, because the name does not end like that of {}: {}{}",
                       files.front().filename().string(), others.front().string(),
                       others.size() > 1 ? fmt::format(" and {} more", others.size() - 1) : ""));
    }
    files.resize(files.size() - others.size());
    return files;
  }
  fail(Fault::usage, path.string() + ": no .fasta, .fa or .faa file is in it", "name the files themselves");
}

// A mutant, a deletion, or a construct with other ends.
bool are_variants(const plan::Entity& first, const plan::Entity& second) {
  constexpr std::size_t shortest = 8;
  const auto [a, b] =
      std::minmax(first.sequence, second.sequence,
                  [](const std::string& x, const std::string& y) { return x.size() < y.size(); });
  if (!is_protein(first) || !is_protein(second) || a == b || a.size() < shortest || 2 * a.size() < b.size()) {
    return false;
  }
  if (a.size() == b.size()) {
    return 5 * std::inner_product(a.begin(), a.end(), b.begin(), std::size_t{0}, std::plus(),
                                  std::not_equal_to()) <=
           a.size();
  }
  const auto same_start = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto same_end = std::mismatch(a.rbegin(), a.rend(), b.rbegin()).first - a.rbegin();
  const std::string_view middle = std::string_view(a).substr(a.size() / 4, a.size() / 2);
  return 5 * (same_start + same_end) >= 4 * std::ssize(a) ||
         (middle.size() >= shortest && contains(b, middle));
}

bool are_alternatives(const FastaRecord& a, const FastaRecord& b) {
  return std::ranges::any_of(a.chains, [&](const InputChain& one) {
    return std::ranges::any_of(
        b.chains, [&](const InputChain& other) { return are_variants(one.molecule, other.molecule); });
  });
}

// Fails if the records may be meant as so many predictions.
void require_one_complex(const std::vector<FastaRecord>& records, const fs::path& file) {
  const auto ask = [&](const std::string& observation, const std::string& other_fix = "") {
    fail(Fault::usage, file.string() + ": " + observation,
         "add --each to predict each record by itself, or --complex to fold them all together" + other_fix);
  };
  if (std::ranges::all_of(records, &FastaRecord::is_typed)) return;
  if (std::ranges::count_if(records, &FastaRecord::has_colons) > 1) {
    ask("several of its records are complexes already");
  }
  if (records.size() > 1 && std::ranges::any_of(records, &FastaRecord::has_gaps)) {
    ask("its records have gaps, as an alignment's do",
        "; to fold its first sequence with it, end its name in .a3m");
  }
  for (auto record = records.begin(); record != records.end(); ++record) {
    const auto variant = std::find_if(record + 1, records.end(), [&](const FastaRecord& other) {
      return are_alternatives(*record, other);
    });
    if (variant != records.end()) {
      ask(fmt::format("'{}' and '{}' look like variants of one protein", record->target.name,
                      variant->target.name));
    }
  }
  const std::int64_t untyped = std::ranges::count(records, false, &FastaRecord::is_typed);
  if (untyped > most_usual_records ||
      (untyped > 1 && std::ranges::any_of(records, &FastaRecord::has_colons))) {
    warn(fmt::format("{}: its {} records are folded as one complex; to predict each by itself, add --each",
                     file.string(), records.size()));
  }
}

InputTargets targets_in_fasta(const fs::path& file, const FastaOptions& options, Strings& changes) {
  Fasta fasta = parse_fasta(analysis::read_unpacked(file, most_input_bytes), file, options.answer);
  append(changes, fasta.changes);
  if (options.by_record) return {fasta.records.begin(), fasta.records.end()};
  InputTarget complex{{.name = stem_of(file)}};
  for (const FastaRecord& record : fasta.records) {
    for (const InputChain& chain : record.chains) add_copies(complex, chain, 1);
  }
  if (!options.is_complex) require_one_complex(fasta.records, file);
  return {complex};
}

InputTargets targets_in(const fs::path& file, const FastaOptions& options, Strings& changes) {
  require_file(file);
  if (is_one_of(extension_of(file), {".pdb", ".cif", ".mmcif", ".ent", ".gro"})) {
    fail(Fault::usage, file.string() + ": this is a structure, and a prediction starts from sequences",
         "give its FASTA file; a structure can be the --reference, or one of the --templates");
  }
  if (!is_named_like_job(file) && is_alignment_file(file)) return {read_alignment_as_target(file)};
  InputTargets targets =
      is_named_like_job(file) ? read_engine_input(file) : targets_in_fasta(file, options, changes);
  for (InputTarget& target : targets) {
    const auto has_table = [](const InputChain& chain) {
      return chain.molecule.alignment.extension() == ".csv";
    };
    if (!is_named_like_job(file) && std::ranges::any_of(target.chains, has_table)) {
      target = as_boltz_job(target, file.parent_path());
    }
    for (InputChain& chain : target.chains) {
      if (!chain.molecule.alignment.empty()) locate_in_alignment(chain.molecule, file.parent_path());
    }
  }
  return targets;
}

}  // namespace

bool is_named_like_input(const fs::path& file) {
  return is_named_like_fasta(file) || is_named_like_job(file) ||
         is_one_of(extension_of(file), {".a3m", ".a2m", ".sto"});
}

InputTargets read_sequence_files(const Strings& paths, const FastaOptions& options) {
  InputTargets targets;
  Strings changes;
  for (const std::string& path : paths) {
    for (const fs::path& file : files_in(path)) {
      for (InputTarget& target : targets_in(file, options, changes)) {
        if (target.target.name.empty()) target.target.name = stem_of(file);
        targets.push_back(std::move(target));
      }
    }
  }
  for (std::size_t i = 0; i < std::min(changes.size(), most_changes_told); ++i) warn(changes[i]);
  if (changes.size() > most_changes_told) {
    warn(fmt::format("and {} more such changes", changes.size() - most_changes_told));
  }
  return targets;
}

}  // namespace molrun::workloads
