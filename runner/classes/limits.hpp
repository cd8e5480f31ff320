// The limits that a class sets on its students' GPUs, CPUs, memory and time. They do not apply to any other
// user's request. The executor keeps a run to its time, and each step's supervisor keeps it to the memory.
#pragma once

#include <vector>

#include "execution/record.hpp"
#include "plan/request.hpp"
#include "support/error.hpp"

namespace molrun::classes {

// In bytes, of a text such as 8G or 1.5 GB. Without a unit it is megabytes, as for Slurm. 0 if it is no
// amount.
std::int64_t parse_memory(const std::string& text);

// "1 GPU, 4 CPUs, 8.0 GiB of memory, 120 minutes a run"; empty if there are none.
std::string describe_limits(const plan::Enrolment& rules);

// Fails if this request alone asks for more than the class allows. Pass the request with the recipe's
// defaults filled in; for a sweep, that of each point.
void require_class_limits(const plan::Request& request);

// Gives a student who has not said how many CPUs to use all that the class allows, and not the whole machine.
void keep_to_class_cpus(plan::Request& request);

// Whether the student's other runs count towards the limits.
bool limits_runs_together(const plan::Request& request);

// Fails if this run, together with the student's unfinished runs in the class, would hold too many GPUs or
// CPUs. A sweep counts as its largest point. Records of finished runs and of other classes are ignored.
void require_room_in_class(const plan::Request& asked, const std::vector<execution::Record>& live_runs);

// Whether the request is for a Slurm job whose time limit, or memory, is missing or more than the class
// allows.
bool exceeds_class_time(const plan::Request& request);
bool exceeds_class_memory(const plan::Request& request);

// A warning if a run that is estimated to take so long is sure to be stopped.
Strings time_warnings(const plan::Request& request, double estimated_seconds);

// The error of a run that was stopped at the class's time limit.
Problem time_limit_problem(const plan::Request& request);

// Whether the points of a sweep must run one after another, as they do for a student with a GPU or CPU limit.
bool runs_one_at_a_time(const plan::Request& request);

}  // namespace molrun::classes
