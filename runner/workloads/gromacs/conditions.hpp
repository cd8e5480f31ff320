// How mdrun does its work: the conditions that have to match for two speeds to be compared.
#pragma once

#include "plan/rate.hpp"
#include "workloads/gromacs/mdrun.hpp"

namespace molrun::workloads {

// A benchmark's speed, with the names of the metrics below.
plan::Rate bench_rate(bool has_gpus);

// The conditions that molrun asks for, as far as it does not leave them to mdrun.
Values planned_conditions(const Mdrun& mdrun, const Layout& layout);

// The conditions that mdrun's log shows.
Values logged_conditions(const analysis::MdLog& log);

// The report section on the conditions among a timed step's metrics.
report::Section conditions_section(const Values& timing);

}  // namespace molrun::workloads
