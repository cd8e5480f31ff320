#include "workloads/fold/input/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runs/named_outputs.hpp"
#include "support/process.hpp"
#include "workloads/fold/input/edits.hpp"
#include "workloads/fold/input/own_alignment.hpp"
#include "workloads/fold/input/pair_list.hpp"
#include "workloads/fold/input/sample_sheet.hpp"
#include "workloads/fold/input/sequence_files.hpp"

namespace molrun::workloads {
namespace {

void require_few_targets(std::size_t count, const std::string& option) {
  if (count <= most_pairs) return;
  fail(Fault::usage, fmt::format("{}: that makes over {} targets", option, most_pairs),
       "split the screen into several");
}

std::string identity_of(const InputTarget& target) {
  std::string text = target.target.name;
  for (const InputChain& chain : target.chains) {
    text += join({">", chain.molecule.sequence, chain.molecule.ccd, chain.molecule.smiles}, "");
  }
  return text;
}

// Of A with B and B with A, only the first is kept.
InputTargets screen(const InputTargets& baits, const InputTargets& candidates) {
  require_few_targets(baits.size() * candidates.size(), "--pairs");
  std::map<std::string, std::size_t> numbers;
  const auto number_all = [&](const InputTargets& targets) {
    std::vector<std::size_t> own;
    for (const InputTarget& target : targets)
      own.push_back(numbers.emplace(identity_of(target), numbers.size()).first->second);
    return own;
  };
  const auto of_baits = number_all(baits);
  const auto of_candidates = number_all(candidates);
  InputTargets pairs;
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (std::size_t a = 0; a < baits.size(); ++a) {
    for (std::size_t b = 0; b < candidates.size(); ++b) {
      if (seen.insert(std::minmax(of_baits[a], of_candidates[b])).second)
        pairs.push_back(complex_of(baits[a], candidates[b]));
    }
  }
  return pairs;
}

bool is_named_like_sheet(const fs::path& file) {
  return is_one_of(lower_case(file.extension().string()), {".csv", ".tsv", ".xlsx", ".xls", ".ods"});
}

class TargetReader {
 public:
  TargetReader(Strings operands, plan::Request& request) : files_(std::move(operands)), request_(request) {}

  InputTargets read() {
    const auto pairs = take("pairs");
    const auto pair_list = take("pair_list");
    if (pairs && pair_list)
      fail(Fault::usage, "--pairs and --pair-list both say which pairs", "give one of them");
    take_fasta_options(pairs || pair_list);
    alignments_ = items_of(take("msa").value_or(""), ",");
    InputTargets targets = read_files_and_sheets();
    InputTargets candidates = pairs ? read_files({*pairs}) : InputTargets{};
    give_alignments(targets, candidates);
    edit(targets);
    if (pairs) return screen(targets, candidates);
    return pair_list ? read_pair_list(*pair_list, targets) : targets;
  }

 private:
  std::optional<std::string> take(const std::string& name) {
    for (const plan::Axis& axis : request_.sweep) {
      if (replace_all(axis.name, "-", "_") != name || is_one_of(name, edit_names)) continue;
      fail(Fault::usage, "--sweep: '" + axis.name + "' says how the input is read, and cannot be swept",
           "make a run for each value");
    }
    const auto entry = request_.params.extract(name);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  bool take_flag(const std::string& name) { return parse_bool(take(name).value_or("")).value_or(false); }

  void take_fasta_options(bool is_screen) {
    const bool is_protein = take_flag("protein");
    const bool is_dna = take_flag("dna");
    options_ = {.answer = is_protein ? AmbiguousAs::protein
                          : is_dna   ? AmbiguousAs::nucleic_acid
                                     : AmbiguousAs::question,
                .by_record = take_flag("each"),
                .is_complex = take_flag("complex")};
    if (is_protein && is_dna) {
      fail(Fault::usage, "--protein and --dna contradict each other",
           "give one; a header such as >B|dna says it for one record");
    }
    if (options_.by_record && options_.is_complex)
      fail(Fault::usage, "--each and --complex contradict each other", "give one");
    options_.by_record |= is_screen;
  }

  [[nodiscard]] InputTargets read_files(const Strings& files) const {
    if (std::ranges::none_of(files, is_named_like_sheet)) return read_sequence_files(files, options_);
    if (files.size() > 1) {
      fail(Fault::usage, "a sample sheet is among several files",
           "give it alone, or with --samples beside the FASTA files that it refers to");
    }
    return read_sample_sheet(files.front(), {}, options_.answer);
  }

  InputTargets read_files_and_sheets() {
    const auto sheet = take("samples");
    if (sheet) return read_sample_sheet(*sheet, files_, options_.answer);
    if (files_.empty())
      fail(Fault::usage, "there is nothing to predict", "name a FASTA file after the recipe");
    return read_files(files_);
  }

  void give_alignments(InputTargets& targets, InputTargets& candidates) {
    if (alignments_.empty()) return;
    for (std::string& path : alignments_) path = runs::resolve_run_output(path, own_environment());
    const auto count = std::ssize(targets);
    std::ranges::move(candidates, std::back_inserter(targets));
    assign_alignments(targets, alignments_);
    candidates.assign(targets.begin() + count, targets.end());
    targets.erase(targets.begin() + count, targets.end());
  }

  // A sweep over an edit makes a target for each of its values.
  void edit(InputTargets& targets) {
    std::vector<std::pair<Edits, std::string>> variants{{}};  // each with the end of its targets' names
    for (const std::string& name : edit_names) {
      const auto given = take(name);
      const auto axis = std::ranges::find(request_.sweep, name, &plan::Axis::name);
      const Strings values = axis != request_.sweep.end() ? axis->values : Strings{""};
      if (axis != request_.sweep.end()) request_.sweep.erase(axis);
      require_few_targets(targets.size() * variants.size() * values.size(), "--sweep " + name);
      for (const auto& [edits, ending] : std::exchange(variants, {})) {
        for (const std::string& value : values) {
          auto& [more, longer] = variants.emplace_back(edits, ending);
          if (is_one_of(lower_case(value), {"wt", "none"})) {
            if (given) more[name] = *given;
          } else if (given || !value.empty()) {
            more[name] = given.value_or("") + "," + value;
            if (!value.empty() && is_one_of(name, {"copies", "ligand"}))
              longer += (name == "copies" ? "x" : "+") + printable(value);
          }
        }
      }
    }
    for (const InputTarget& original : std::exchange(targets, {})) {
      for (const auto& [edits, ending] : variants) {
        apply_edits(targets.emplace_back(original), edits);
        targets.back().target.name += ending;
      }
    }
  }

  Strings files_;
  plan::Request& request_;
  FastaOptions options_;
  Strings alignments_;
};

}  // namespace

plan::Targets read_targets(const Strings& operands, plan::Request& request) {
  plan::Targets targets;
  std::map<std::string, int> uses;
  for (const InputTarget& input : TargetReader(operands, request).read()) {
    std::string& name = targets.emplace_back(finish_target(input)).name;
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
  }
  return targets;
}

}  // namespace molrun::workloads
