#include "workloads/gromacs/md_operand.hpp"

#include "execution/run_index.hpp"
#include "runs/named_outputs.hpp"
#include "support/process.hpp"

namespace molrun::workloads {
namespace {

fs::path best_model_of(const execution::RunFolder& run) {
  const execution::Record record = run.read();
  if (record.named_outputs.contains("model")) return runs::named_output_of(record, "model");
  fail(Fault::usage, "run " + record.id + " has no predicted structure",
       !record.points.empty() ? "name one of its targets, such as " + (run.path() / "points/0").string()
       : record.named_outputs.empty()
           ? "name a run of alphafold that has succeeded"
           : "name one of its outputs as RUN:NAME: " + join(keys_of(record.named_outputs), ", "));
}

fs::path file_for(const std::string& name) {
  if (fs::is_regular_file(name) || (!is_present(name) && fs::path(name).has_extension())) return name;
  if (!is_present(name) || execution::RunFolder(name).holds_run()) {
    return best_model_of(execution::RunIndex(own_environment()).find(name));
  }
  for (const fs::path& file : fs::directory_iterator(name)) {
    if (file.filename() == "ranked_0.pdb" || file.string().ends_with("_model.cif")) return file;
  }
  fail(Fault::usage, name + " is no run, and holds no ranked_0.pdb", "name the model's file");
}

}  // namespace

void read_md_operand(const Strings& operands, plan::Request& request) {
  auto& params = request.params;
  const auto is_given = [&](const std::string& name) {
    return params.contains(name) || find_named(request.sweep, name) != nullptr;
  };
  if (std::ssize(operands) + static_cast<int>(is_given("structure")) + static_cast<int>(is_given("tpr")) !=
      1) {
    fail(Fault::usage, "gromacs-md starts from one structure or run input",
         "give a PDB, mmCIF or tpr file; for several, --sweep structure=A,B");
  }
  if (!operands.empty()) params[operands[0].ends_with(".tpr") ? "tpr" : "structure"] = operands[0];
  if (params.contains("structure")) params["structure"] = file_for(params["structure"]);

  const auto refuse_with = [&](const std::string& cause, const std::string& names, const std::string& file) {
    for (const std::string& name : words(names)) {
      if (!is_given(cause) || !is_given(name) || is_one_of(name, request.enrolment.defaulted)) continue;
      fail(Fault::usage,
           "--" + replace_all(name, "_", "-") + " would have no effect, since the " + file + " settles that",
           "leave the option out");
    }
  };
  refuse_with("tpr",
              "temperature force_field water salt margin equilibration seed leave_out mdp allow_warnings",
              "run input");
  refuse_with("mdp", "length", "mdp file");
}

}  // namespace molrun::workloads
