#include "workloads/alphafold/alphafold3_input.hpp"

#include <algorithm>

#include "support/json.hpp"

namespace molrun::workloads {
namespace {

// Alignments, templates and chemical components may be in files of their own.
void for_each_path(Json& json, const std::function<void(Json&)>& visit) {
  if (!json.is_structured()) return;
  for (const auto& entry : json.items()) {
    if (entry.key().ends_with("Path") && entry.value().is_string() &&
        !entry.value().get<std::string>().empty()) {
      visit(entry.value());
    }
    for_each_path(entry.value(), visit);
  }
}

// A to Z, and then AA, BA and so on, as AlphaFold 3 itself counts.
std::string chain_id(std::size_t index) {
  return static_cast<char>('A' + index % 26) + (index < 26 ? "" : chain_id(index / 26 - 1));
}

// AlphaFold 3 would take any other letter, small ones too, for an unknown residue.
void clean_sequences(Json& entities) {
  const Environment alphabets{{"pro", "ACDEFGHIKLMNPQRSTVWYX"}, {"dna", "ACGTN"}, {"rna", "ACGUN"}};
  for (Json& entity : entities) {
    for (const auto& entry : entity.items()) {
      const std::string alphabet = variable(alphabets, entry.key().substr(0, 3));
      if (alphabet.empty() || !entry.value().contains("sequence")) continue;
      std::string sequence = entry.value()["sequence"];
      std::ranges::transform(sequence, sequence.begin(),
                             [](unsigned char letter) { return std::toupper(letter); });
      if (const std::size_t at = sequence.find_first_not_of(alphabet); at != std::string::npos) {
        fail(Fault::usage,
             "'" + printable(sequence.substr(at, 1)) + "' at position " + std::to_string(at + 1) + " of a " +
                 entry.key() + " is no residue",
             "use the letters " + alphabet + ", and 'modifications' for any other");
      }
      entry.value()["sequence"] = sequence;
    }
  }
}

void add_jobs(const fs::path& file, plan::Axis& batch) {
  const std::string text = read_file(file);
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    return depth < 32;
  };
  const Json json = Json::parse(text, is_shallow);
  if (json.empty()) fail(Fault::usage, "it holds no job", "give it a name and sequences");
  for (Json job : json.is_array() ? json : Json::array({json})) {
    if (!job.contains("sequences") || !job["sequences"].is_array() || job["sequences"].empty()) {
      fail(Fault::usage, "a job has no 'sequences'", "give AlphaFold 3's input, and not one of its results");
    }
    clean_sequences(job["sequences"]);
    for_each_path(job, [&](Json& path) {
      path = absolute_path(file.parent_path() / path.get<std::string>()).string();
      require_file(path.get<std::string>());
    });
    batch.values.push_back(printable(job.value("name", file.stem().string())));
    batch.targets.push_back(
        {.job = (json.is_array() && job.value("dialect", "") != "alphafold3" ? Json::array({job}) : job)
                    .dump()});
  }
}

}  // namespace

plan::Axis read_alphafold3_jobs(const Strings& files) {
  plan::Axis batch;
  for (const std::string& file : files) {
    require_file(file);
    try {
      at_place(file, [&] { add_jobs(file, batch); });
    } catch (const Json::exception& error) {
      fail(Fault::usage, file + ": " + printable(error.what()),
           "correct its JSON; FASTA and JSON files cannot be mixed");
    }
  }
  return batch;
}

AlphaFold3Input alphafold3_input(const plan::Target& target, const std::string& name, std::int64_t seed) {
  Json json{{"dialect", "alphafold3"}, {"version", 1}};
  if (!target.job.empty()) {
    json = Json::parse(target.job);
  } else {
    for (std::size_t index = 0; const std::string& chain : target.chains) {
      json["sequences"].push_back({{"protein", {{"id", chain_id(index++)}, {"sequence", chain}}}});
    }
  }
  Json& job = json.is_array() ? json[0] : json;
  job["name"] = name;
  if (job["modelSeeds"].empty()) job["modelSeeds"] = Json::array({seed});
  AlphaFold3Input input{dump(json)};
  for_each_path(job, [&](const Json& path) { input.files.emplace_back(path.get<std::string>()); });
  return input;
}

}  // namespace molrun::workloads
