// Keeping the work that a checkpoint holds, which may have taken weeks.
#pragma once

#include "execution/run_folder.hpp"
#include "plan/plan.hpp"

namespace molrun::execution {

// Whether the step is now to get further than it did in this attempt, as after `molrun extend`.
bool is_to_go_further(const plan::Step& step, const Attempt& attempt);

// Whether a step of the plan, or of a child run that has begun, has written a checkpoint.
bool holds_checkpoint(const plan::Plan& plan, const RunFolder& run);

// The digests of the checkpoints of unfinished steps, in the run and in its children.
std::map<fs::path, std::string> unfinished_checkpoints(const RunFolder& run);

// For a step that is about to resume: replaces a damaged checkpoint by its backup. Returns false if the
// checkpoint is damaged and there is no whole backup.
bool repair_checkpoint(const plan::Checkpoint& checkpoint, const RunFolder& run);

// Says what is gone, if a child run has lost its folder or an output and so would redo a step.
std::optional<std::string> loss_in(const RunFolder& child);

// Fails if a later step is unfinished and has a checkpoint, since redoing this step would discard that.
void refuse_to_discard_checkpoint(const plan::Step& step, const std::string& reason, const plan::Plan& plan,
                                  const RunFolder& run);

}  // namespace molrun::execution
