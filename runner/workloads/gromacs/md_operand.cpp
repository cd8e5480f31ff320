#include "workloads/gromacs/md_operand.hpp"

#include <algorithm>

#include "execution/run_index.hpp"
#include "preparation/given_ligands.hpp"
#include "runs/named_outputs.hpp"
#include "support/process.hpp"
#include "workloads/gromacs/system_folder.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* building_params =
    "force_field water salt margin leave_out keep ligand ph chains assembly gaps trim ";

using Params = std::map<std::string, std::string>;

void take_run(const execution::RunFolder& run, Params& params) {
  const execution::Record record = run.read();
  if (record.named_outputs.contains("model")) {
    params["structure"] = runs::named_output_of(record, "model");
  } else if (record.recipe.name == "gromacs-prepare") {
    params["structure"] = runs::named_output_of(record, "structure");
    params["top"] = runs::named_output_of(record, "topology");
  } else {
    fail(Fault::usage, "run " + record.id + " has no predicted structure",
         !record.points.empty() ? "name one of its targets, such as " + (run.path() / "points/0").string()
         : record.named_outputs.empty()
             ? "name a run of alphafold or gromacs-prepare that has succeeded"
             : "name one of its outputs as RUN:NAME: " + join(keys_of(record.named_outputs), ", "));
  }
}

// The structure may be given as a run, or as a folder.
void resolve_structure(Params& params) {
  const std::string name = params.at("structure");
  if (name.ends_with(".tgz") || name.ends_with(".tar.gz") || name.ends_with(".zip")) {
    fail(Fault::usage, name + " is an archive", "unpack it, and name the folder that comes out");
  }
  if (fs::is_regular_file(name) || (!is_present(name) && fs::path(name).has_extension())) return;
  if (!is_present(name) && Pattern(R"(^\d[[:alnum:]]{3}$)", Pattern::Use::match).matches(name) &&
      !execution::RunIndex(own_environment()).try_find(name)) {
    fail(Fault::usage, "there is no file or run '" + name + "'",
         hint_for_absent(name,
                         "molrun does not download structures: save that entry from the Protein Data Bank, "
                         "and name its file"));
  }
  if (!is_present(name) || execution::RunFolder(name).holds_run()) {
    return take_run(execution::RunIndex(own_environment()).find(name), params);
  }
  for (const fs::path& file : fs::directory_iterator(name)) {
    if (file.filename() != "ranked_0.pdb" && !file.string().ends_with("_model.cif")) continue;
    params["structure"] = file;
    return;
  }
  params.erase("structure");
  take_system_folder(name, params);
}

[[noreturn]] void reject_start(const std::string& recipe) {
  fail(Fault::usage, recipe + " starts from one structure" + (recipe == "gromacs-md" ? " or .tpr file" : ""),
       "give a PDB, mmCIF or gro file, or a system's folder; for several, --sweep structure=A,B");
}

void take_operands(const Strings& operands, const std::string& recipe, plan::Request& request) {
  const Params by_ending{{".tpr", "tpr"}, {".top", "top"}, {".ndx", "index"}, {".mdp", "mdp"}};
  for (const std::string& operand : operands) {
    const std::string ending = lower_case(fs::path(operand).extension().string());
    const std::string name = by_ending.contains(ending) ? by_ending.at(ending) : "structure";
    if (is_given(request, name) && name != "mdp") reject_start(recipe);
    request.params[name] += (request.params[name].empty() ? "" : ",") + operand;
  }
  if (is_given(request, "structure") == is_given(request, "tpr")) reject_start(recipe);
}

// The run is planned again in other folders.
void make_paths_absolute(Params& params) {
  for (const std::string name : {"ligand", "stages"}) {
    Strings items = items_of(variable(params, name), ",");
    for (std::string& item : items) {
      const std::string path = name == "ligand" ? preparation::file_of_ligand(item).string() : item;
      if (!path.empty()) item = item.substr(0, item.size() - path.size()) + absolute_path(path).string();
    }
    if (!items.empty()) params[name] = join(items, ",");
  }
  const std::string field = variable(params, "force_field");
  if (contains(field, "/") || (field.ends_with(".ff") && is_present(field))) {
    params["force_field"] = absolute_path(field);
  }
}

void refuse_with(const plan::Request& request, const std::string& cause, const std::string& names,
                 const std::string& file) {
  for (const std::string& name : words(names)) {
    if (!is_given(request, cause) || !is_given(request, name) ||
        is_one_of(name, request.enrolment.defaulted)) {
      continue;
    }
    fail(Fault::usage,
         "--" + replace_all(name, "_", "-") + " would have no effect, since the " + file +
             " already sets that",
         "leave the option out");
  }
}

void read_start(const Strings& operands, const std::string& recipe, plan::Request& request) {
  Params& params = request.params;
  take_operands(operands, recipe, request);
  refuse_with(request, "tpr",
              std::string(building_params) +
                  "temperature equilibration seed replicas mdp stages top index allow_warnings",
              ".tpr file");
  if (params.contains("structure")) resolve_structure(params);
  // One mdp file replaces only the production's settings, unless the system is ready.
  if (const std::string mdp = variable(params, "mdp");
      !mdp.empty() &&
      (is_given(request, "top") || recipe != "gromacs-md" || (contains(mdp, ",") && !is_present(mdp)))) {
    params["stages"] = params.extract("mdp").mapped();
  }
  make_paths_absolute(params);
  refuse_with(request, "top", building_params, "topology");
  refuse_with(request, "mdp", "length stages", "mdp file");
  refuse_with(request, "stages", "equilibration", "list of mdp files");
  if (is_given(request, "index") && !is_given(request, "top")) {
    fail(Fault::usage, "--index is only for a system that you have already built",
         "give its topology too, with --top");
  }
}

void sweep_replicas(plan::Request& request) {
  const std::int64_t replicas = parse_integer(variable(request.params, "replicas")).value_or(1);
  const auto first = request.params.contains("seed") ? parse_integer(request.params.at("seed")) : 1;
  if (find_named(request.sweep, "replicas") != nullptr) {
    fail(Fault::usage, "--sweep replicas: the number of replicas cannot be swept",
         "give the greatest number as --replicas");
  }
  if (replicas < 2 || replicas > 1000 || !first || *first > INT32_MAX) {
    return;  // the parameters' own checks refuse the rest
    request.params.erase("seed");
  }
  plan::Axis& axis = request.sweep.emplace_back(plan::Axis{.name = "seed", .are_replicas = true});
  for (std::int64_t i = 0; i < replicas; ++i) axis.values.push_back(std::to_string(*first + i));
}

}  // namespace

void read_md_operands(const Strings& operands, plan::Request& request) {
  read_start(operands, "gromacs-md", request);
  sweep_replicas(request);
}

void read_preparation_operands(const Strings& operands, plan::Request& request) {
  read_start(operands, "gromacs-prepare", request);
  if (request.params.contains("tpr")) {
    fail(Fault::usage, "a .tpr file is prepared already", "run it with gromacs-md");
  }
}

bool is_given(const plan::Request& asked, const std::string& name) {
  return asked.params.contains(name) || find_named(asked.sweep, name) != nullptr ||
         find_named(asked.sweep, replace_all(name, "_", "-")) != nullptr;
}

}  // namespace molrun::workloads
