#include "analysis/fold/file_names.hpp"

#include <algorithm>

#include "analysis/formats/gzip.hpp"
#include "support/pattern.hpp"

namespace molrun::analysis {
namespace {

// The names of one engine. All but `stem` are replacements for its match, in which \1 is the first group.
struct NamingRule {
  Pattern stem;
  std::string model;
  std::string job;
  Strings confidences;
  std::string rank;
  bool is_engines = true;
};

// The first that matches counts.
const std::vector<NamingRule>& naming_rules() {
  const auto stem = [](const std::string& expression) {
    return Pattern("^" + expression + "$", Pattern::Use::match);
  };
  static const std::vector<NamingRule> rules{
      // AlphaFold 2
      {stem("(?:un)?relaxed_(model_.*)"), R"(\1)", "", {R"(pae_\1.json)", R"(result_\1.pkl)"}},
      {stem(R"(ranked_(\d+))"), R"(\0)", "", {}, R"(\1)", false},
      // ColabFold
      {stem(R"((.*)_(?:un)?relaxed_(rank_(\d+)_.*))"),
       R"(\1_\2)",
       R"(\1)",
       {R"(\1_scores_\2.json)", R"(\1_unrelaxed_\2_scores.json)"},
       R"(\3)"},
      // OpenFold3
      {stem(R"(((.*)_seed_\d+_sample_\d+)_model)"),
       R"(\1)",
       R"(\2)",
       {R"(\1_confidences_aggregated.json)", R"(\1_confidences.json)", R"(\1_confidences.npz)"}},
      // AlphaFold 3
      {stem(R"(((?:(.*?)(?:_seed-\d+_sample-\d+)?_)?)model)"),
       R"(\0)",
       R"(\2)",
       {R"(\1summary_confidences.json)", R"(\1confidences.json)"},
       "",
       false},
      // AlphaFold's server, and Boltz
      {stem(R"((.*)_model_(\d+))"),
       R"(\0)",
       R"(\1)",
       {R"(\1_summary_confidences_\2.json)", R"(\1_full_data_\2.json)", R"(confidence_\0.json)",
        R"(plddt_\0.npz)", R"(pae_\0.npz)"},
       R"(\2)",
       false},
      // Chai-1, whose model_idx is no rank. Its server writes rank instead.
      {stem(R"(((?:(.*)[._-])?)pred(\.model_idx_\d+|\.rank_(\d+)))"),
       R"(\0)",
       R"(\2)",
       {R"(\1scores\3.npz)", R"(\1scores\3.json)", R"(\1pae\3.npy)", R"(\1pae\3.npz)"},
       R"(\4)"},
      // Protenix
      {stem(R"(((.*?)(?:_seed_\d+)?)_(sample_\d+))"),
       R"(\0)",
       R"(\2)",
       {R"(\1_summary_confidence_\3.json)", R"(\1_full_data_\3.json)"},
       "",
       false},
      // AlphaFold DB
      {stem("(.*)-model_(v.*)"), R"(\0)", "", {R"(\1-predicted_aligned_error_\2.json)"}, "", false}};
  return rules;
}

}  // namespace

std::string structure_stem(const fs::path& file) {
  const fs::path name = name_without_gz(file);
  return is_one_of(lower_case(name.extension().string()), {".pdb", ".cif", ".ent", ".mmcif"}) ? name.stem()
                                                                                              : "";
}

ModelNaming naming_of(const std::string& stem, const Strings& order) {
  const auto& rules = naming_rules();
  const auto rule =
      std::ranges::find_if(rules, [&](const NamingRule& each) { return each.stem.matches(stem); });
  if (rule == rules.end()) return {.model = stem};
  const auto filled = [&](const std::string& replacement) {
    return rule->stem.replace_in(stem, replacement);
  };
  ModelNaming naming{
      filled(rule->model), filled(rule->job), {}, parse_integer(filled(rule->rank)), rule->is_engines};
  for (const std::string& name : rule->confidences) naming.confidences.push_back(filled(name));
  if (stem.starts_with("ranked_") && naming.rank && *naming.rank < std::ssize(order)) {
    const std::string& model = order[static_cast<std::size_t>(*naming.rank)];
    return {model, "", {"pae_" + model + ".json", "result_" + model + ".pkl"}, naming.rank, true};
  }
  if (const auto place = std::ranges::find(order, naming.model); place != order.end()) {
    naming.rank = place - order.begin();
  }
  return naming;
}

}  // namespace molrun::analysis
