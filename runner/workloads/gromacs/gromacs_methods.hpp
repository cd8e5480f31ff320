// The sentences of a simulation's methods paragraph. They come from the steps' results and from mdrun's logs,
// and so tell what has run, whatever was asked for.
#pragma once

#include "analysis/formats/mdlog.hpp"
#include "workloads/gromacs/step_sequence.hpp"

namespace molrun::workloads {

// For the result of a step that has run mdrun: `ensemble` and `algorithms` in words, and `set_temperature` if
// there is a single one. `mdout` is the file of that name that grompp wrote, which need not exist.
Values read_conditions(const analysis::MdLog& log, const fs::path& mdout);

// For gromacs-prepare and gromacs-md.
void describe_simulation(StepSequence& steps);

// `timings` are the results of the repeats.
void describe_benchmark(const std::vector<Values>& timings, const plan::WorkContext& context,
                        plan::Work& work);

}  // namespace molrun::workloads
