#include "workloads/gromacs/system_folder.hpp"

#include <algorithm>
#include <cstring>

#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace molrun::workloads {
namespace {

// Those whose names match, with numbers in their natural order.
Strings files_like(const fs::path& folder, const std::string& expression) {
  const Pattern pattern("^" + expression + "$", Pattern::Use::match);
  Strings names;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (const std::string name = file.filename(); !name.starts_with('.') && pattern.matches(name)) {
      names.push_back(name);
    }
  }
  std::ranges::sort(names, [](const std::string& a, const std::string& b) {
    return ::strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return names;
}

// The first of the patterns that matches any file has to match only one. Empty if none does.
std::string only_file(const fs::path& folder, const Strings& expressions, const std::string& option) {
  for (const std::string& expression : expressions) {
    const Strings names = files_like(folder, expression);
    if (names.size() == 1) return folder / names[0];
    if (names.empty()) continue;
    fail(Fault::usage, folder.string() + " has several files for " + option + ": " + first_few(names),
         "name the files themselves: STRUCTURE --top FILE --index FILE --mdp FILE,FILE");
  }
  return "";
}

}  // namespace

void take_system_folder(const fs::path& folder, std::map<std::string, std::string>& params) {
  const fs::path own = is_present(folder / "gromacs") ? folder / "gromacs" : folder;
  if (!params.contains("top")) {
    params["top"] = only_file(own, {R"(topol\.top)", R"(.*\.top)"}, "the topology");
  }
  if (params["top"].empty()) {
    fail(Fault::usage, folder.string() + " is not a run folder, and holds no ranked_0.pdb and no topology",
         "name the structure's file; in CHARMM-GUI, ask for the input files for GROMACS");
  }
  params["structure"] =
      only_file(own, {R"(step\d_(input|charmm2gmx)\.gro)", R"(step\d_(input|charmm2gmx)\.pdb)", R"(.*\.gro)"},
                "the structure");
  if (params["structure"].empty()) {
    fail(Fault::usage, own.string() + " holds no gro file", "name the structure's file, and add --top");
  }
  if (!params.contains("index")) {
    if (const std::string index = only_file(own, {R"(index\.ndx)", R"(.*\.ndx)"}, "the index");
        !index.empty()) {
      params["index"] = index;
    }
  }
  if (params.contains("mdp") || params.contains("stages")) return;
  Strings stages = files_like(own, R"((step)?\d.*\.mdp)");
  Strings all = files_like(own, R"(.*\.mdp)");
  std::erase(all, "mdout.mdp");  // grompp's
  // CHARMM-GUI's own files are a whole, whatever the user has put beside them.
  const bool is_charmm_gui = !files_like(own, R"(step\d_production\.mdp)").empty();
  if (stages.size() < all.size() && all.size() > 1 && !is_charmm_gui) {
    fail(Fault::usage,
         "the names of the mdp files in " + own.string() +
             " do not show in which order they run: " + first_few(all),
         "give those that are to run, in order, with --mdp FILE,FILE");
  }
  if (stages.empty()) stages = all;
  for (std::string& name : stages) name = own / name;
  if (!stages.empty()) params["stages"] = join(stages, ",");
}

}  // namespace molrun::workloads
