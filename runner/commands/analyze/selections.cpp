#include "commands/analyze/selections.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/trajectory/dynamic_selections.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"

namespace molrun::commands {
namespace {

// The syntax would take the name of a group such as C-alpha for a subtraction. A distance is between centres
// of mass anyway.
std::string in_gromacs_syntax(const std::string& key, std::string selection) {
  static const Pattern odd_name(R"(^\w*[-+&!.*'][-+&!.*'\w]*$)", Pattern::Use::match);
  if (key.starts_with("distance") && selection.starts_with("com of ")) selection.erase(0, 7);
  return odd_name.matches(selection) ? "group \"" + selection + '"' : selection;
}

// What the user has not chosen is cut down to the atoms that were saved.
bool is_default(const analysis::TrajectoryJob& job, const std::string& key) {
  return std::ranges::any_of(job.measures, [&](const analysis::MeasureKind& kind) {
    return kind.options[0].name == key && kind.options[0].default_selection == job.settings.texts.at(key);
  });
}

void require_measures_that_take_it(const analysis::TrajectoryJob& job, const std::string& key) {
  for (const analysis::MeasureKind& kind : job.measures) {
    if (kind.takes_dynamic || !is_one_of(key, kind.selection_keys(job.settings))) continue;
    fail(Fault::usage,
         fmt::format("the selection '{}' is not a fixed set of atoms, which --{} needs",
                     job.settings.texts.at(key), kind.options[0].name),
         std::string("ask only for measures that take it, such as --gyration; or ") +
             analysis::not_fixed_hint);
  }
}

}  // namespace

void check_selection(const std::string& option, const std::string& text) {
  if (contains(text, "-") &&
      Pattern(R"(\b(?:res(?:id|nr|idue|index)|atomnr|mol(?:index|ecule))\s[\s\d]*\d\s*-\s*\d)",
              Pattern::Use::match)
          .matches(text)) {
    fail(Fault::usage, "--" + option + ": GROMACS would take that dash for a minus sign",
         "write a range as: 1 to 10");
  }
}

analysis::Topology select_atoms(analysis::TopologyQuery files, const analysis::TrajectoryParts& parts,
                                const GmxChoice& gmx, const plan::World& world,
                                analysis::TrajectoryJob& job) {
  std::set<std::string> texts;
  for (const auto& [key, text] : job.settings.texts) texts.insert(in_gromacs_syntax(key, text));
  files.selections.assign(texts.begin(), texts.end());
  analysis::Topology topology = read_topology(files, gmx, world);
  const std::size_t saved = at_place(parts.name(), [&] { return atoms_in_common(topology, parts.atoms()); });

  Strings dynamic_keys;
  files.selections.clear();
  for (const auto& [key, text] : job.settings.texts) {
    const auto place = texts.find(in_gromacs_syntax(key, text));
    const auto& [atoms, is_dynamic] =
        topology.selections.at(static_cast<std::size_t>(std::distance(texts.begin(), place)));
    job.settings.atoms[key] = atoms;
    if (!(is_dynamic || is_default(job, key)) || atoms.front() >= saved) continue;
    std::erase_if(job.settings.atoms[key], [&](std::uint32_t atom) { return atom >= saved; });
    if (!is_dynamic) continue;
    dynamic_keys.push_back(key);
    files.selections.push_back(*place);
  }
  for (const std::string& key : dynamic_keys) require_measures_that_take_it(job, key);
  if (dynamic_keys.empty()) return topology;

  const auto bridge = std::make_shared<analysis::DynamicSelections>(own_library(bridge_name), files, saved);
  job.select_in_frame = [bridge, dynamic_keys](std::span<const analysis::Vec3> positions,
                                               const analysis::Box& box) {
    std::vector<analysis::AtomList> lists = bridge->evaluate(positions, box);
    analysis::AtomsByOption atoms;
    for (std::size_t i = 0; i < lists.size(); ++i) atoms[dynamic_keys[i]] = std::move(lists[i]);
    return atoms;
  };
  return topology;
}

}  // namespace molrun::commands
