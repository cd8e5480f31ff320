#include "workloads/fold/input/engine_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/formats/gzip.hpp"
#include "catalog/yaml.hpp"
#include "support/pattern.hpp"
#include "workloads/fold/engine.hpp"
#include "workloads/fold/input/fasta.hpp"
#include "workloads/fold/input/ligand.hpp"

namespace molrun::workloads {
namespace {

constexpr int deepest_job = 32;
constexpr std::int64_t most_job_bytes = 1'000'000'000;  // AlphaFold 3's may hold alignments

// Under these keys, text such as NO, 1 or 010 stays text.
Json json_of(const catalog::Yaml& node, bool is_text = false) {
  is_text |= is_one_of(node.key(), {"id", "sequence", "ccd", "smiles"});
  Json json = node.is_map() ? Json::object() : node.is_list() ? Json::array() : Json();
  if (node.is_map()) {
    for (const catalog::Yaml& entry : node.entries()) json[entry.key()] = json_of(entry);
  } else if (node.is_list()) {
    for (const catalog::Yaml& item : node.items()) json.push_back(json_of(item, is_text));
  } else if (!node.is_empty()) {
    const std::string& text = node.text();
    json = text;
    if (!is_text && is_one_of(lower_case(text), {"true", "false"})) json = lower_case(text) == "true";
    if (const auto number = parse_numeric(text); number && !is_text) json = *number;
  }
  return json;
}

Json parse_job_file(const fs::path& file) {
  if (lower_case(analysis::name_without_gz(file).extension().string()) != ".json") {
    return json_of(catalog::Yaml::load_any(file));
  }
  const auto require_shallow = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > deepest_job) {
      fail(Fault::usage, file.string() + ": it is too deeply nested", "close each bracket");
    }
    return true;
  };
  return Json::parse(plain_text(analysis::read_unpacked(file, most_job_bytes), file), require_shallow);
}

void for_each_text(Json& json, const std::string& key,
                   const std::function<void(const std::string&, Json&)>& visit) {
  if (json.is_string()) return visit(key, json);
  if (!json.is_structured()) return;
  for (const auto& entry : json.items()) {
    for_each_text(entry.value(), json.is_array() ? key : entry.key(), visit);
  }
}

}  // namespace

InputTargets read_engine_input(const fs::path& file) {
  try {
    const Json json = parse_job_file(file);
    for (const PredictionEngine& engine : prediction_engines()) {
      if (engine.read_own_input == nullptr) continue;
      InputTargets targets =
          at_place(file.string(), [&] { return engine.read_own_input(json, file.parent_path()); });
      if (!targets.empty()) return targets;
    }
  } catch (const Json::exception& error) {
    fail(Fault::usage,
         file.string() + ": " +
             Pattern(R"(^\[json[^\]]*\] )", Pattern::Use::match).replace_in(printable(error.what()), ""),
         "correct it as the engine's manual shows");
  }
  fail(Fault::usage, file.string() + ": no job of AlphaFold 3, Boltz or OpenFold3 is in it",
       "a job has 'sequences', or is among 'queries'; give an engine's input, and not one of its results");
}

InputTarget as_boltz_job(const InputTarget& input, const fs::path& folder) {
  Json job;
  for (const plan::Entity& entity : finish_target(input).entities) {
    Json fields;
    fields["id"] = entity.chains;
    if (is_polymer(entity)) fields["sequence"] = entity.sequence;
    if (!entity.ccd.empty()) fields["ccd"] = entity.ccd;
    if (!entity.smiles.empty()) fields["smiles"] = entity.smiles;
    if (!entity.alignment.empty()) fields["msa"] = entity.alignment.string();
    if (entity.is_single_sequence) fields["msa"] = "empty";
    job["sequences"].emplace_back()[name_of(entity.kind)] = fields;
  }
  InputTarget target = engine_named("boltz").read_own_input(job, folder).at(0);
  target.target.name = input.target.name;
  return target;
}

bool has_value(const Json& object, const std::string& key) {
  if (!object.contains(key)) return false;
  const Json& value = object.at(key);
  return !value.empty() && value != Json("") && value != false;
}

void JobReader::expect_keys(const Json& object, const Strings& known) {
  for (const auto& entry : object.items()) {
    if (!is_one_of(entry.key(), known) && has_value(object, entry.key())) tie_to_engine(entry.key());
  }
}

void JobReader::tie_to_engine(const std::string& key) {
  if (target_.target.own_key.empty()) target_.target.own_key = printable(key);
}

plan::Entity JobReader::read_polymer(const std::string& kind, Json& object) {
  if (!is_one_of(kind, {"protein", "dna", "rna"})) {
    fail(Fault::usage, "'" + printable(kind) + "' is not a known kind of molecule",
         suggest(kind, {"protein", "dna", "rna", "ligand"}));
  }
  using plan::EntityKind;
  plan::Entity polymer = polymer_of(kind == "dna"   ? EntityKind::dna
                                    : kind == "rna" ? EntityKind::rna
                                                    : EntityKind::protein,
                                    object.at("sequence").get<std::string>());
  object["sequence"] = polymer.sequence;
  return polymer;
}

plan::Entity JobReader::read_ligand(const Json& codes, const Json& smiles) {
  if (codes.empty() == smiles.empty()) {
    fail(Fault::usage, "a ligand needs either a code or a SMILES", "give it one of them");
  }
  if (codes.empty()) return ligand_by_smiles(smiles.get<std::string>());
  const Strings parts = codes.is_array() ? codes.get<Strings>() : Strings{codes.get<std::string>()};
  if (parts.size() > 1) tie_to_engine(join(parts, "-"));
  // A job that is tied to its engine may define codes of its own.
  if (!target_.target.own_key.empty()) {
    return {.kind = plan::EntityKind::ligand, .ccd = printable(join(parts, "-"))};
  }
  return ligand_by_code(parts.front());
}

void JobReader::add_modification(plan::Entity& polymer, const Json& position, const Json& code) {
  const std::int64_t at = position.is_string() ? parse_integer(position.get<std::string>()).value_or(0)
                                               : position.get<std::int64_t>();
  if (at < 1 || at > std::ssize(polymer.sequence)) {
    fail(Fault::usage,
         fmt::format("a modification is at position {} of a chain of {}", at,
                     count_of(std::ssize(polymer.sequence), "residue")),
         "residues are numbered from 1");
  }
  polymer.modifications.push_back(
      {static_cast<int>(at), printable(replace_all(code.get<std::string>(), "CCD_", ""))});
}

void JobReader::add_chains(const plan::Entity& molecule, const Json& ids) {
  for (const std::string& id : ids.is_array() ? ids.get<Strings>() : Strings{ids.get<std::string>()}) {
    if (!id.empty() && std::ranges::count(target_.chains, id, &InputChain::id) > 0) {
      fail(Fault::usage, "two chains have the id '" + printable(id) + "'", "give each its own");
    }
    add_copies(target_, {molecule, id, printable(id)}, 1);
  }
}

void JobReader::locate_files(Json& job, const std::function<bool(const std::string&)>& is_path_key) const {
  for_each_text(job, "", [&](const std::string& key, Json& value) {
    const std::string text = value;
    if (!is_path_key(key) || is_one_of(text, {"", "empty"})) return;
    const fs::path path =
        absolute_path(is_present(folder_ / text) || !is_present(text) ? folder_ / text : fs::path(text));
    if (!fs::is_directory(path)) require_file(path);
    value = path.string();
  });
}

InputTarget JobReader::finish(const std::string& name, const Json& job) && {
  if (target_.chains.empty()) fail(Fault::usage, "a job has no molecule", "give it one, or remove the job");
  target_.target.name = printable(name);
  if (!job.empty()) target_.target.own_input = job.dump(-1, ' ', false, Json::error_handler_t::replace);
  return std::move(target_);
}

std::vector<fs::path> files_named_in(const std::string& own_input) {
  std::vector<fs::path> files;
  Json job = Json::parse(own_input);
  for_each_text(job, "", [&](const std::string& key, const Json& value) {
    const auto& text = value.get_ref<const std::string&>();
    if (text.starts_with('/') && !is_one_of(key, {"name", "description"})) files.emplace_back(text);
  });
  return files;
}

}  // namespace molrun::workloads
