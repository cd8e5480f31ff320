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
    fail(Fault::usage, "that is not a substitution",
         "write it as W3A, or B:W3A for one chain; make deletions and insertions in the sequence itself");
  }
  return {text.front(), std::stoul(text.substr(1)), text.back()};
}

// The name of the chain's record, and the parts of a name such as sp|P69905|HBA_HUMAN.
Strings names_of_record(const InputChain& chain) {
  Strings names = split(chain.record, '|');
  names.push_back(chain.record);
  return names;
}

// With a zero byte for each residue that a range has cut off its start.
std::string numbered_sequence(const InputChain& chain) {
  return std::string(chain.residues_before, '\0') + chain.molecule.sequence;
}

bool are_copies(const InputChain& a, const InputChain& b) {
  return a.is_prey == b.is_prey && is_same_molecule(a.molecule, b.molecule);
}

class TargetEditor {
 public:
  explicit TargetEditor(InputTarget& input) : input_(input), ids_(chain_ids(input)) {}

  void mutate(const std::string& item) {
    auto [chains, text] = select(item);
    const Mutation mutation = parse_mutation(text);
    const auto residue_of = [&](const InputChain* chain) {
      const std::string sequence = numbered_sequence(*chain);
      return mutation.position - 1 < sequence.size() ? sequence[mutation.position - 1] : '\0';
    };
    const InputChain* first = chains.front();
    std::erase_if(chains, [&](const InputChain* chain) { return residue_of(chain) != mutation.from; });
    if (chains.empty()) reject_mismatch(mutation, numbered_sequence(*first), residue_of(first));
    require_one_molecule(chains, text);
    for (InputChain* chain : chains) {
      plan::Entity& molecule = chain->molecule;
      const std::size_t position = mutation.position - chain->residues_before;
      molecule.sequence[position - 1] = mutation.to;
      chain->mutated_positions.push_back(mutation.position);
      polymer_of(molecule.kind, molecule.sequence);  // for its complaint
      std::erase_if(molecule.modifications, [&](const plan::Modification& modification) {
        return std::cmp_equal(modification.position, position);
      });
    }
    add_to_name(item, fmt::format("{}{}{}", mutation.from, mutation.position, mutation.to));
  }

  void cut(const std::string& item) {
    const auto [chains, text] = select(item);
    require_one_molecule(chains, text);
    const Strings ends = split(replace_all(replace_all(text, "..", "-"), "\xE2\x80\x93", "-"), '-');
    const auto before = static_cast<std::int64_t>(chains.front()->residues_before);
    const std::int64_t end = before + std::ssize(chains.front()->molecule.sequence);
    const std::int64_t first = ends[0].empty() ? before + 1 : parse_integer(ends[0]).value_or(0);
    const std::int64_t last = ends.back().empty() ? end : parse_integer(ends.back()).value_or(0);
    if (ends.size() != 2 || first <= before || last < first || last > end) {
      fail(Fault::usage, "that is not a range within the chain's " + count_of(end - before, "residue"),
           fmt::format("write it as {0}-{1}, or B:{0}-{1} for one chain", before + 1, end));
    }
    for (InputChain* chain : chains) {
      if (!cut_.insert(chain).second) {
        fail(Fault::usage, "that chain has a range already",
             "give one; fold separate parts as separate records");
      }
      require_mutations_within(*chain, first, last);
      keep_residues(chain->molecule, static_cast<int>(first - before), static_cast<int>(last - before));
      chain->residues_before = static_cast<std::size_t>(first - 1);
    }
    add_to_name(item, fmt::format("{}-{}", first, last));
  }

  // The chains are kept in their places until the end, since later items name them by their ids.
  void set_copies(const std::string& item) {
    auto [chains, text] = select(item);
    const std::int64_t copies = read_copies(text);
    // An id stands for its molecule, however many copies that has.
    if (is_one_of(chain_named_in(item), ids_)) chains = copies_of(*chains.front());
    std::set<std::int64_t> counts;
    for (auto chain = chains.begin(); chain != chains.end(); ++chain) {
      const auto is_copy = [&](const InputChain* other) { return are_copies(*other, **chain); };
      const std::int64_t earlier = std::count_if(chains.begin(), chain, is_copy);
      const std::int64_t count = std::ranges::count_if(chains, is_copy);
      counts.insert(count);
      if (copies_.emplace(*chain, copies).first->second != copies) {
        fail(Fault::usage,
             fmt::format("chain {} has another number of copies already", ids_[index_of(*chain)]),
             "give each molecule one number, as in A:2,B:3");
      }
      // The last of the present copies is repeated to make up the number.
      const std::int64_t lacking = std::max<std::int64_t>(copies - earlier, 0);
      repeats_[index_of(*chain)] = earlier + 1 == count ? lacking : std::min<std::int64_t>(lacking, 1);
    }
    if (counts.size() > 1) {
      fail(Fault::usage, "the molecules have different numbers of copies already",
           "give each its number, as in --copies A:4,C:2");
    }
  }

  void add_copied_chains() {
    if (copies_.empty()) return;
    InputTarget copied{input_.target};
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      if (repeats_[i] == 0) continue;
      InputChain chain = input_.chains[i];
      add_copies(copied, chain, 1);
      chain.id.clear();
      add_copies(copied, chain, repeats_[i] - 1);
    }
    const Strings ids = chain_ids(copied);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const auto old = static_cast<std::size_t>(std::ranges::find(ids_, ids[i]) - ids_.begin());
      if (old < ids_.size() && !are_copies(input_.chains[old], copied.chains[i])) {
        moved_ids_.push_back(ids[i]);
      }
    }
    input_ = std::move(copied);
    original_ = input_.chains;
    ids_ = ids;
  }

 private:
  // The chains that NAME: in front of the item stands for, or else all polymers; and the rest of the item.
  std::pair<std::vector<InputChain*>, std::string> select(const std::string& item) {
    const std::string name = chain_named_in(item);
    if (is_one_of(name, moved_ids_)) {
      fail(Fault::usage,
           "chain " + name +
               " means one molecule in the file, and a different one after --copies has been applied",
           "put the record's name in front instead, or write each copy in the file");
    }
    const bool is_id = is_one_of(name, ids_);
    const bool is_column = std::ranges::count(input_.chains, name, &InputChain::column) > 0;
    const auto is_meant = [&](const InputChain& chain) {
      if (name.empty()) return is_polymer(chain.molecule);
      if (is_id) return ids_[index_of(&chain)] == name;
      return is_column ? chain.column == name : is_one_of(name, names_of_record(chain));
    };
    std::vector<InputChain*> chains;
    Strings known = ids_;
    for (InputChain& chain : input_.chains) {
      if (is_meant(chain)) chains.push_back(&chain);
      if (!chain.record.empty() && !is_one_of(chain.record, known)) known.push_back(chain.record);
    }
    if (chains.empty()) {
      fail(Fault::usage, input_.target.name + " has no chain" + (name.empty() ? "" : " '" + name + "'"),
           suggest(name, known));
    }
    return {chains, item.substr(item.rfind(':') + 1)};
  }

  std::vector<InputChain*> copies_of(const InputChain& chain) {
    std::vector<InputChain*> copies;
    for (InputChain& other : input_.chains) {
      if (are_copies(other, chain)) copies.push_back(&other);
    }
    return copies;
  }

  void require_one_molecule(const std::vector<InputChain*>& chains, const std::string& text) const {
    // Copies that differ only by earlier mutations are still one.
    const auto is_like_first = [&](const InputChain* chain) {
      const InputChain& a = original_[index_of(chain)];
      const InputChain& b = original_[index_of(chains.front())];
      return is_same_molecule(a.molecule, b.molecule) && a.residues_before == b.residues_before;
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

  static void require_mutations_within(const InputChain& chain, std::int64_t first, std::int64_t last) {
    for (const std::size_t position : chain.mutated_positions) {
      if (std::cmp_greater_equal(position, first) && std::cmp_less_equal(position, last)) continue;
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
    const std::string chain = chain_named_in(item);
    input_.target.name += chain.empty() || chain == name_ ? "_" + change : "_" + chain + ":" + change;
  }

  [[nodiscard]] std::size_t index_of(const InputChain* chain) const {
    return static_cast<std::size_t>(chain - input_.chains.data());
  }

  InputTarget& input_;
  std::string name_ = input_.target.name;  // before the edits
  Strings ids_;
  Strings moved_ids_;  // those that the copies have given to another molecule
  std::vector<InputChain> original_ = input_.chains;
  std::set<const InputChain*> cut_;
  std::map<const InputChain*, std::int64_t> copies_;                               // as asked for
  std::vector<std::int64_t> repeats_ = std::vector<std::int64_t>(ids_.size(), 1);  // of each chain
};

}  // namespace

Strings items_of_edit(const std::string& name, const std::string& text) {
  return items_of(name == "range" ? replace_all(text, " ", "") : text, name == "mutate" ? " ;/+" : ";");
}

std::string chain_named_in(const std::string& item) {
  return contains(item, ":") ? item.substr(0, item.rfind(':')) : "";
}

std::set<std::string> record_names(const InputTarget& target) {
  std::set<std::string> names;
  for (const InputChain& chain : target.chains) {
    for (const std::string& name : names_of_record(chain)) {
      if (!name.empty() && name != chain.id) names.insert(name);
    }
  }
  return names;
}

void apply_edits(InputTarget& target, const Edits& edits, const fs::path& folder) {
  if (edits.empty()) return;
  if (!target.target.own_key.empty()) {
    fail(Fault::usage,
         fmt::format("--{} cannot change {}, whose file has '{}'", edits.begin()->first, target.target.name,
                     target.target.own_key),
         "make the change in the file");
  }
  target.target.own_input.clear();
  const auto for_each_item = [&](const std::string& name, const auto& edit) {
    for (const std::string& item : items_of_edit(name, variable(edits, name))) {
      at_place("--" + name + " " + printable(item), [&] { edit(item); });
    }
  };
  TargetEditor editor(target);
  for_each_item("copies", [&](const std::string& item) { editor.set_copies(item); });
  editor.add_copied_chains();
  for_each_item("mutate", [&](const std::string& item) { editor.mutate(item); });
  for_each_item("range", [&](const std::string& item) { editor.cut(item); });
  for_each_item("ligand",
                [&](const std::string& item) { add_copies(target, {read_ligand(item, folder)}, 1); });
}

void keep_name_if_it_tells_all(InputTarget& target, const std::string& name) {
  const auto is_told = [&](const std::string& change) { return contains(upper_case(name), change); };
  if (std::ranges::all_of(split(target.target.name.substr(name.size()), '_'), is_told)) {
    target.target.name = name;
  }
}

}  // namespace molrun::workloads
