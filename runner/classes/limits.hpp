// The limits that a class sets on its students' GPUs and time. They do not apply to any other user's request.
#pragma once

#include <vector>

#include "execution/record.hpp"
#include "plan/request.hpp"
#include "support/error.hpp"

namespace molrun::classes {

// Fails if this request alone asks for more GPUs, or a longer Slurm job, than the class allows. Pass the
// request with the recipe's defaults filled in; for a sweep, that of each point.
void require_class_limits(const plan::Request& request);

// Fails if this run, together with the student's unfinished runs in the class, would hold too many GPUs. A
// sweep counts as its largest point. Records of finished runs and of other classes are ignored.
void require_room_in_class(const plan::Request& asked, const std::vector<execution::Record>& live_runs);

// Whether the request is for a Slurm job whose time limit is missing, or longer than the class allows.
bool exceeds_class_time(const plan::Request& request);

// The error of a run that was stopped at the class's time limit.
Problem time_limit_problem(const plan::Request& request);

// Whether the points of a sweep must run one after another, as they do for a student with a GPU limit.
bool runs_one_at_a_time(const plan::Request& request);

}  // namespace molrun::classes
