#include "workloads/fold/input/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runs/named_outputs.hpp"
#include "support/console.hpp"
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
class Screen {
 public:
  void add(const InputTargets& baits, const InputTargets& candidates) {
    require_few_targets(pairs_.size() + baits.size() * candidates.size(), "--pairs");
    const auto of_baits = number_all(baits);
    const auto of_candidates = number_all(candidates);
    for (std::size_t a = 0; a < baits.size(); ++a) {
      for (std::size_t b = 0; b < candidates.size(); ++b) {
        if (seen_.insert(std::minmax(of_baits[a], of_candidates[b])).second) {
          pairs_.push_back(complex_of(baits[a], candidates[b]));
        }
      }
    }
  }

  InputTargets pairs() && { return std::move(pairs_); }

 private:
  std::vector<std::size_t> number_all(const InputTargets& targets) {
    std::vector<std::size_t> own;
    for (const InputTarget& target : targets) {
      own.push_back(numbers_.emplace(identity_of(target), numbers_.size()).first->second);
    }
    return own;
  }

  std::map<std::string, std::size_t> numbers_;
  std::set<std::pair<std::size_t, std::size_t>> seen_;
  InputTargets pairs_;
};

bool is_named_like_sheet(const fs::path& file) {
  return is_one_of(lower_case(file.extension().string()), {".csv", ".tsv", ".xlsx", ".xls", ".ods"});
}

class TargetReader {
 public:
  TargetReader(Strings operands, plan::Request& request) : files_(std::move(operands)), request_(request) {}

  InputTargets read() {
    const auto pairs = take("pairs");
    const auto pair_list = take("pair_list");
    if (pairs && pair_list) {
      fail(Fault::usage, "--pairs and --pair-list both say which pairs", "give one of them");
    }
    take_fasta_options(pairs || pair_list);
    if (pair_list && options_.is_complex) {
      fail(Fault::usage, "--complex and --pair-list both say what is folded together", "give one of them");
    }
    alignments_ = items_of(take("msa").value_or(""), ",");
    InputTargets targets = read_files_and_sheets();
    options_ = {.answer = options_.answer, .by_record = true};
    InputTargets candidates = pairs ? read_files({*pairs}) : InputTargets{};
    give_alignments(targets, candidates);
    if (pair_list) targets = read_pair_list(*pair_list, targets);
    take_edits(targets, candidates);
    if (!pairs) return edit_and_name(std::move(targets));
    Screen screen;
    for (const Edits& variant : variants_) {
      screen.add(edit(targets, {variant}), edit(candidates, {variant}, true));
    }
    return std::move(screen).pairs();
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
    if (options_.by_record && options_.is_complex) {
      fail(Fault::usage, "--each and --complex contradict each other", "give one");
    }
    options_.by_record |= is_screen && !options_.is_complex;
  }

  [[nodiscard]] InputTargets read_files(const Strings& files) const {
    if (std::ranges::none_of(files, is_named_like_sheet)) return read_sequence_files(files, options_);
    if (files.size() > 1) {
      fail(Fault::usage, "a sample sheet is among several files",
           "give it alone, or with --samples beside the FASTA files that it refers to");
    }
    return read_sheet(files.front(), {});
  }

  [[nodiscard]] InputTargets read_sheet(const fs::path& sheet, const Strings& fasta_files) const {
    if (options_.is_complex && fasta_files.empty()) {
      fail(Fault::usage, "--complex cannot join the rows of a sample sheet",
           "leave it out, and put the chains of a complex in one row, as 'sequence 1' and 'sequence 2'");
    }
    return read_sample_sheet(sheet, fasta_files, options_.answer);
  }

  InputTargets read_files_and_sheets() {
    const auto sheet = take("samples");
    if (sheet) return read_sheet(*sheet, files_);
    if (files_.empty()) {
      fail(Fault::usage, "there is nothing to predict", "name a FASTA file after the recipe");
    }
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

  void take_edits(const InputTargets& targets, const InputTargets& candidates) {
    for (const std::string& name : edit_names) {
      if (const auto given = take(name)) given_[name] = *given;
      const auto axis = std::ranges::find(request_.sweep, name, &plan::Axis::name);
      if (axis == request_.sweep.end()) continue;
      require_few_targets(targets.size() * variants_.size() * axis->values.size(), "--sweep " + name);
      for (const Edits& variant : std::exchange(variants_, {})) {
        for (const std::string& value : axis->values) {
          variants_.push_back(variant);
          if (!is_one_of(lower_case(value), {"wt", "none"})) variants_.back()[name] = value;
        }
      }
      request_.sweep.erase(axis);
    }
    if (given_.empty() && variants_ == std::vector<Edits>(1)) return;
    for (const InputTarget& target : targets) records_.merge(record_names(target));
    for (const InputTarget& target : candidates) records_.merge(record_names(target));
  }

  // An item that names a record is for the targets that have the record. Any other is for all but the prey.
  [[nodiscard]] Edits edits_for(const InputTarget& target, const Edits& edits, bool is_prey) const {
    Edits own;
    for (const auto& [name, text] : edits) {
      Strings items = items_of_edit(name, text);
      std::erase_if(items, [&, is_ligand = name == "ligand"](const std::string& item) {
        const std::string record = is_ligand ? "" : chain_named_in(item);
        return records_.contains(record) ? !record_names(target).contains(record) : is_prey;
      });
      if (!items.empty()) own[name] = join(items, ",");
    }
    return own;
  }

  // Makes a target for each variant that changes it in another way.
  [[nodiscard]] InputTargets edit(const InputTargets& targets, const std::vector<Edits>& variants,
                                  bool is_prey = false) const {
    InputTargets edited;
    for (const InputTarget& original : targets) {
      std::set<Edits> seen;
      for (const Edits& variant : variants) {
        const Edits swept = edits_for(original, variant, is_prey);
        if (!seen.insert(swept).second) continue;
        Edits edits = edits_for(original, given_, is_prey);
        for (const auto& [name, value] : swept) edits[name] += "," + value;
        apply_edits(edited.emplace_back(original), edits);
        if (swept.contains("copies")) edited.back().target.name += "x" + printable(swept.at("copies"));
        if (swept.contains("ligand")) edited.back().target.name += "+" + printable(swept.at("ligand"));
      }
    }
    return edited;
  }

  // The name of --target takes the place of the file's, and so gets the mutations and ranges too.
  InputTargets edit_and_name(InputTargets targets) {
    const auto name = request_.params.find("target");
    if (name == request_.params.end() || targets.size() * variants_.size() != 1) {
      return edit(targets, variants_);
    }
    targets.front().target.name = name->second;
    targets = edit(targets, variants_);
    keep_name_if_it_tells_all(targets.front(), name->second);
    name->second = targets.front().target.name;
    return targets;
  }

  Strings files_;
  plan::Request& request_;
  FastaOptions options_;
  Strings alignments_;
  Edits given_;
  std::vector<Edits> variants_ = std::vector<Edits>(1);  // the values of each point of the sweeps over edits
  std::set<std::string> records_;                        // the names of all targets' records
};

}  // namespace

plan::Targets read_targets(const Strings& operands, plan::Request& request) {
  plan::Targets targets;
  std::map<std::string, int> uses;
  Strings repeated;
  for (const InputTarget& input : TargetReader(operands, request).read()) {
    std::string& name = targets.emplace_back(finish_target(input)).name;
    const int use = ++uses[name];
    if (use == 2) repeated.push_back(printable(name));
    if (use > 1) name += fmt::format(" ({})", use);
  }
  if (!repeated.empty()) {
    warn("several targets have one name, so the later ones get a number after it: " + first_few(repeated));
  }
  return targets;
}

}  // namespace molrun::workloads
