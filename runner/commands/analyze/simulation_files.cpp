#include "commands/analyze/simulation_files.hpp"

#include <algorithm>

#include "execution/run_index.hpp"
#include "runs/named_outputs.hpp"

namespace molrun::commands {
namespace {

// The run need not have ended.
fs::path production_file(const execution::Record& record, const std::string& extension) {
  if (!record.points.empty()) {
    fail(Fault::usage, "run " + record.id + " has several simulations",
         "name one, such as " + (record.folder / "points/0").string());
  }
  const auto named = record.named_outputs.find("trajectory");
  fs::path file = record.folder / (named == record.named_outputs.end() ? "md/md.xtc" : named->second);
  file.replace_extension(extension);
  if (extension == ".xtc" && !is_present(file)) file.replace_extension(".trr");
  if (is_present(file)) return file;
  fail(Fault::usage, "run " + record.id + " has no " + extension + " file of a production run",
       execution::is_live(record.status) ? "wait until that has started"
                                         : "name a run of gromacs-md, or the file itself");
}

fs::path simulation_file(const std::string& input, const std::string& extension,
                         const Environment& environment) {
  fs::path path = runs::resolve_run_output(input, environment);
  if (is_present(path) && !fs::is_directory(path)) return path;
  if (const auto run = execution::RunIndex(environment).try_find(path)) {
    return production_file(run->read(), extension);
  }
  if (fs::is_directory(path)) {
    fail(Fault::usage, input + " is a folder, but not a run folder", "name the files in it");
  }
  return path;
}

}  // namespace

std::vector<fs::path> simulation_files(const Strings& inputs, const std::string& extension,
                                       const Environment& environment) {
  std::vector<fs::path> files;
  for (const std::string& input : inputs) {
    const fs::path file = simulation_file(input, extension, environment);
    require_file(file);
    if (std::ranges::none_of(files, [&](const fs::path& other) { return fs::equivalent(file, other); })) {
      files.push_back(file);
    }
  }
  return files;
}

}  // namespace molrun::commands
