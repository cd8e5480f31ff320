#include "workloads/fold/input/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/command.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "workloads/fold/input/ligand.hpp"
#include "workloads/fold/input/sequence.hpp"

namespace molrun::workloads {
namespace {

// Such as W3A, in capitals.
struct Mutation {
  char from = 0;
  std::size_t position = 0;
  char to = 0;
};

// W3A, or as in the literature p.Trp3Ala.
Mutation parse_mutation(const std::string& typed) {
  std::string text = upper_case(typed.substr(typed.starts_with("p.") ? 2 : 0));
  if (Pattern(R"(^[A-Z]{3}\d+[A-Z]{3}$)", Pattern::Use::match).matches(text)) {
    const Strings codes =
        words("ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL");
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const std::string letter(1, "ARNDCQEGHILKMFPSTWYV"[i]);
      if (text.ends_with(codes[i])) text.replace(text.size() - 3, 3, letter);
      if (text.starts_with(codes[i])) text.replace(0, 3, letter);
    }
  }
  if (!Pattern(R"(^[A-Z]\d{1,9}[A-Z]$)", Pattern::Use::match).matches(text)) {
    fail(Fault::usage, "that is no substitution",
         "write it as W3A, or B:W3A for one chain; make deletions and insertions in the sequence itself");
  }
  return {text.front(), std::stoul(text.substr(1)), text.back()};
}

class TargetEditor {
 public:
  explicit TargetEditor(InputTarget& input) : input_(input), ids_(chain_ids(input)) {}

  void mutate(const std::string& item) {
    auto [chains, text] = select(item);
    const Mutation mutation = parse_mutation(text);
    const auto residue_of = [&](const InputChain* chain) {
      const std::string& sequence = chain->molecule.sequence;
      return mutation.position - 1 < sequence.size() ? sequence[mutation.position - 1] : '\0';
    };
    const InputChain* first = chains.front();
    std::erase_if(chains, [&](const InputChain* chain) { return residue_of(chain) != mutation.from; });
    if (chains.empty()) reject_mismatch(mutation, first->molecule.sequence, residue_of(first));
    require_one_molecule(chains, text);
    for (InputChain* chain : chains) {
      plan::Entity& molecule = chain->molecule;
      molecule.sequence[mutation.position - 1] = mutation.to;
      polymer_of(molecule.kind, molecule.sequence);  // for its complaint
      std::erase_if(molecule.modifications, [&](const plan::Modification& modification) {
        return std::cmp_equal(modification.position, mutation.position);
      });
    }
    add_to_name(item, fmt::format("{}{}{}", mutation.from, mutation.position, mutation.to));
  }

  void cut(const std::string& item) {
    const auto [chains, text] = select(item);
    require_one_molecule(chains, text);
    const Strings ends = split(replace_all(replace_all(text, "..", "-"), "\xE2\x80\x93", "-"), '-');
    const auto length = std::ssize(chains.front()->molecule.sequence);
    const std::int64_t first = ends[0].empty() ? 1 : parse_integer(ends[0]).value_or(0);
    const std::int64_t last = ends.back().empty() ? length : parse_integer(ends.back()).value_or(0);
    if (ends.size() != 2 || first < 1 || last < first || last > length) {
      fail(Fault::usage, fmt::format("that is no range within the chain's {}", count_of(length, "residue")),
           fmt::format("write it as 1-{}, or B:1-{} for one chain", length, length));
    }
    for (InputChain* chain : chains) {
      if (!cut_.insert(chain).second) {
        fail(Fault::usage, "that chain has a range already",
             "give one; fold separate parts as separate records");
      }
      require_mutations_within(*chain, first, last);
      keep_residues(chain->molecule, static_cast<int>(first), static_cast<int>(last));
    }
    add_to_name(item, fmt::format("{}-{}", first, last));
  }

  // The chains are kept in their places until the end, since later items name them by their ids.
  void set_copies(const std::string& item) {
    const auto [chains, text] = select(item);
    const std::int64_t copies = read_copies(text);
    std::set<std::int64_t> counts;
    for (const InputChain* chain : chains) {
      counts.insert(count_copies(*chain));
      copies_.emplace_back(chain->molecule, copies);
    }
    if (counts.size() > 1) {
      fail(Fault::usage, "the molecules have different numbers of copies already",
           "give each its number, as in --copies A:4,C:2");
    }
  }

  void add_copied_chains() {
    if (copies_.empty()) return;
    InputTarget copied{input_.target};
    for (const InputChain& chain : input_.chains) {
      const auto is_it = [&](const plan::Entity& other) { return is_same_molecule(other, chain.molecule); };
      const auto wanted = std::find_if(copies_.rbegin(), copies_.rend(),
                                       [&](const auto& entry) { return is_it(entry.first); });
      if (wanted == copies_.rend()) {
        add_copies(copied, chain, 1);
      } else if (std::ranges::none_of(copied.chains, is_it, &InputChain::molecule)) {
        add_copies(copied, chain, 1);
        add_copies(copied, {chain.molecule, "", chain.record}, wanted->second - 1);
      }
    }
    input_ = std::move(copied);
  }

 private:
  // The chains that NAME: in front of the item stands for, or else all polymers; and the rest of the item.
  std::pair<std::vector<InputChain*>, std::string> select(const std::string& item) {
    const std::size_t colon = item.rfind(':');
    const std::string name = colon == std::string::npos ? "" : item.substr(0, colon);
    const bool is_id = is_one_of(name, ids_);
    std::vector<InputChain*> chains;
    Strings known = ids_;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      InputChain& chain = input_.chains[i];
      Strings names = split(chain.record, '|');
      names.push_back(chain.record);
      if (name.empty() ? is_polymer(chain.molecule) : is_id ? ids_[i] == name : is_one_of(name, names)) {
        chains.push_back(&chain);
      }
      if (!chain.record.empty() && !is_one_of(chain.record, known)) known.push_back(chain.record);
    }
    if (chains.empty()) {
      fail(Fault::usage, input_.target.name + " has no chain" + (name.empty() ? "" : " '" + name + "'"),
           suggest(name, known));
    }
    return {chains, item.substr(colon + 1)};
  }

  void require_one_molecule(const std::vector<InputChain*>& chains, const std::string& text) const {
    // Copies that differ only by earlier mutations are still one.
    const auto is_like_first = [&](const InputChain* chain) {
      return is_same_molecule(original_of(chain), original_of(chains.front()));
    };
    const auto other = std::ranges::find_if_not(chains, is_like_first);
    if (other == chains.end()) return;
    fail(Fault::usage, "that fits several chains of " + input_.target.name,
         fmt::format("say which, as in {0}:{2} or {1}:{2}", ids_[index_of(chains.front())],
                     ids_[index_of(*other)], text));
  }

  [[noreturn]] void reject_mismatch(const Mutation& mutation, const std::string& sequence,
                                    char residue) const {
    std::string hint = "residues are numbered from 1 in the sequence as it is given";
    for (const std::size_t near : {mutation.position + 1, mutation.position - 1}) {
      if (near - 1 < sequence.size() && sequence[near - 1] == mutation.from) {
        hint += fmt::format("; residue {} is {}, so the numbers may differ by a first methionine", near,
                            mutation.from);
        break;
      }
    }
    fail(Fault::usage,
         residue == '\0' ? fmt::format("{} has no residue {}", input_.target.name, mutation.position)
                         : fmt::format("residue {} of {} is {}, not {}", mutation.position,
                                       input_.target.name, residue, mutation.from),
         hint);
  }

  void require_mutations_within(const InputChain& chain, std::int64_t first, std::int64_t last) const {
    const std::string& original = original_of(&chain).sequence;
    for (std::int64_t position = 1; position <= std::ssize(original); ++position) {
      const bool is_mutated = original.begin()[position - 1] != chain.molecule.sequence.begin()[position - 1];
      if (!is_mutated || (position >= first && position <= last)) continue;
      fail(Fault::usage, fmt::format("the mutation at {} would be cut off", position),
           "mutations and ranges both count from the start of the whole sequence");
    }
  }

  static void keep_residues(plan::Entity& molecule, int first, int last) {
    molecule.sequence = molecule.sequence.substr(0, static_cast<std::size_t>(last))
                            .substr(static_cast<std::size_t>(first - 1));
    if (!molecule.alignment.empty()) molecule.first_column += first - 1;
    std::erase_if(molecule.modifications, [&](const plan::Modification& modification) {
      return modification.position < first || modification.position > last;
    });
    for (plan::Modification& modification : molecule.modifications) modification.position -= first - 1;
  }

  void add_to_name(const std::string& item, const std::string& change) {
    input_.target.name += "_" + item.substr(0, item.rfind(':') + 1) + change;
  }

  [[nodiscard]] std::size_t index_of(const InputChain* chain) const {
    return static_cast<std::size_t>(chain - input_.chains.data());
  }
  [[nodiscard]] const plan::Entity& original_of(const InputChain* chain) const {
    return original_[index_of(chain)].molecule;
  }
  [[nodiscard]] std::int64_t count_copies(const InputChain& chain) const {
    return std::ranges::count_if(input_.chains, [&](const InputChain& other) {
      return is_same_molecule(other.molecule, chain.molecule);
    });
  }

  InputTarget& input_;
  Strings ids_;
  std::vector<InputChain> original_ = input_.chains;
  std::set<const InputChain*> cut_;
  std::vector<std::pair<plan::Entity, std::int64_t>> copies_;
};

}  // namespace

void apply_edits(InputTarget& target, const Edits& edits, const fs::path& folder) {
  if (edits.empty()) return;
  if (!target.target.own_key.empty()) {
    fail(Fault::usage,
         fmt::format("--{} cannot change {}, whose file has '{}'", edits.begin()->first, target.target.name,
                     target.target.own_key),
         "make the change in the file");
  }
  target.target.own_input.clear();
  const auto for_each_item = [&](const std::string& name, std::string_view separators, const auto& edit) {
    for (const std::string& item : items_of(variable(edits, name), separators)) {
      at_place("--" + name + " " + printable(item), [&] { edit(item); });
    }
  };
  TargetEditor editor(target);
  for_each_item("mutate", " ;/+", [&](const std::string& item) { editor.mutate(item); });
  for_each_item("range", ";", [&](const std::string& item) { editor.cut(replace_all(item, " ", "")); });
  for_each_item("copies", ";", [&](const std::string& item) { editor.set_copies(item); });
  editor.add_copied_chains();
  for_each_item("ligand", ";",
                [&](const std::string& item) { add_copies(target, {read_ligand(item, folder)}, 1); });
}

}  // namespace molrun::workloads
