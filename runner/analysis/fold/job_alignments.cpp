#include "analysis/fold/job_alignments.hpp"

#include <simdjson.h>

#include <algorithm>

#include "analysis/msa.hpp"
#include "support/pattern.hpp"

namespace molrun::analysis {
namespace {

constexpr std::int64_t most_job_alignment_bytes =
    500'000'000;  // larger ones would take longer than the models

// AlphaFold 2's hits in UniProt serve only for pairing, and those in the PDB are templates.
std::vector<fs::path> alignment_files_of(const JobFiles& job) {
  static const Pattern alphafold(
      R"(^(uniref90|mgnify|small_bfd|bfd_uni\w+)_hits\.(sto|a3m)$|_unpaired_msa_chains_\w+\.a3m$)",
      Pattern::Use::match);
  static const Pattern boltz(R"(^(.*)_\d+\.csv$)");
  std::vector<fs::path> files;
  for (const char* end : {".a3m", ".a3m.gz", "_data.json", "_data.json.gz"}) {  // ColabFold and AlphaFold 3
    if (const fs::path file = job.folder / (job.name + end); is_present(file)) files.push_back(file);
  }
  for (const fs::path& entry : visible_entries(job.folder / "msas")) {
    std::vector<fs::path> inner = visible_entries(entry);
    inner.push_back(entry);
    std::ranges::copy_if(inner, std::back_inserter(files), [](const fs::path& file) {
      return alphafold.matches(name_without_gz(file).string());
    });
  }
  for (const fs::path& file : visible_entries(job.folder / "../../msa")) {
    if (boltz.find_in(name_without_gz(file).string()) == job.name) files.push_back(file);
  }
  return files;
}

// Each chain of AlphaFold 3's input has its alignment as a3m text, which is empty for the sequence alone.
std::vector<ComplexAlignment> alignments_in_json(const fs::path& file) {
  std::vector<ComplexAlignment> alignments;
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::array entities =
        parser.parse(read_unpacked(file, most_job_alignment_bytes))["sequences"];
    for (const simdjson::dom::element entity : entities) {
      for (const char* kind : {"protein", "rna"}) {
        std::string_view text;
        if (entity[kind]["unpairedMsa"].get(text) != simdjson::SUCCESS) continue;
        const std::string_view sequence = entity[kind]["sequence"];
        alignments.push_back(
            parse_alignment(text.empty() ? ">\n" + std::string(sequence) : std::string(text), file));
      }
    }
  } catch (const simdjson::simdjson_error& error) {
    fail(Fault::usage, file.string() + ": damaged: " + error.what());
  }
  return alignments;
}

std::vector<ComplexAlignment> alignments_in(const fs::path& file) {
  if (bytes_in(file) > most_job_alignment_bytes) {
    fail(Fault::usage, file.string() + ": it holds over " + format_bytes(most_job_alignment_bytes) +
                           ", which is too large to read here (molrun analyze msa can read it)");
  }
  const fs::path format = name_without_gz(file).extension();
  if (format == ".json") return alignments_in_json(file);
  if (format != ".csv") return {read_complex_alignment(file)};
  std::string a3m;  // from Boltz's lines of "key,sequence"
  for (const std::string& line : words(read_unpacked(file, most_job_alignment_bytes))) {
    if (line != "key,sequence") a3m += ">\n" + line.substr(line.find(',') + 1) + "\n";
  }
  return {parse_alignment(a3m, file)};
}

// A modified residue may stand as its parent or as X, on either side.
bool is_same_sequence(std::string_view query, std::string_view sequence) {
  return std::ranges::equal(query, sequence, [](char a, char b) { return a == b || a == 'X' || b == 'X'; });
}

}  // namespace

std::vector<ChainAlignment> measure_job_alignments(const JobFiles& job, const Structure& structure,
                                                   Backend& backend, Strings& warnings) {
  std::map<std::string, Strings> rows_by_query;
  try {
    for (const fs::path& file : alignment_files_of(job)) {
      for (const ComplexAlignment& alignment : alignments_in(file)) {
        for (Strings& rows : rows_by_chain(alignment)) {
          const auto [entry, is_new] = rows_by_query.try_emplace(rows.front());
          Strings& all = entry->second;
          std::ranges::move(rows, std::back_inserter(all));
          if (is_new) continue;
          std::ranges::sort(all);  // AlphaFold too counts a hit once, though several searches find it
          all.erase(std::unique(all.begin(), all.end()), all.end());
        }
      }
    }
  } catch (const Error& error) {
    warnings.push_back(std::string(error.what()) + "; Neff is left out");
    return {};
  }
  std::vector<ChainAlignment> results;
  std::map<std::string, std::size_t> result_by_query;
  for (const Chain& chain : structure.chains) {
    const std::string sequence = structure.sequence_of(chain);
    const auto found = std::ranges::find_if(
        rows_by_query, [&](const auto& entry) { return is_same_sequence(entry.first, sequence); });
    if (found == rows_by_query.end()) continue;
    const auto [result, is_new] = result_by_query.emplace(found->first, results.size());
    if (is_new) {
      results.push_back({{}, found->second.size(), analyze_msa(found->second, usual_identity, backend).neff});
    }
    results[result->second].chains.push_back(chain.name);
  }
  return results;
}

}  // namespace molrun::analysis
