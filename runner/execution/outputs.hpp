// Keeping track of the steps' outputs, to tell a person's edit from a later step's.
#pragma once

#include <map>
#include <set>
#include <string>

#include "execution/run_folder.hpp"
#include "plan/step.hpp"

namespace molrun::execution {

// Records the present state of these outputs as written by the steps. Returns the entries that have changed.
Outputs note_outputs(Outputs& outputs, const fs::path& folder, const std::vector<fs::path>& paths);
void note_all_outputs(Outputs& outputs, const fs::path& folder);

// Whether an output of the run or of one of its children has been edited or removed since the steps left it.
bool outputs_have_changed(const Record& record);

// At the start of a session: counts as edited what differs from how the steps left it.
void count_edits(Outputs& outputs, const RunFolder& run);

// Tracks the files that steps wrote before a run was resumed. A step's old files are kept if it is skipped or
// resumes, and are moved to previous/ if it is redone.
class OldFiles {
 public:
  explicit OldFiles(const RunFolder& run);

  // The step's files stay, because it is skipped or resumes. Returns them.
  std::set<fs::path> keep(const std::string& step);

  // Moves away what the step wrote before, and what others wrote where it is about to.
  void set_aside(const plan::Step& step, bool ran_before);

  // Whether another step wrote it last, as happens when a recipe is edited.
  [[nodiscard]] bool is_anothers(const fs::path& file, const std::string& step) const;

 private:
  const RunFolder& run_;
  std::string session_start_;
  std::map<fs::path, std::string> writers_;
  std::map<std::string, std::vector<fs::path>> files_;  // the same, by step, as they were at first
};

// The step's outputs, and those of its metric files that no earlier step has made.
std::set<fs::path> files_claimed_by(const plan::Step& step, const fs::path& folder);

}  // namespace molrun::execution
