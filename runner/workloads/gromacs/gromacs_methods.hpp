// The sentences of a simulation's methods paragraph. They come from the steps' results and from mdrun's logs,
// and so tell what has run, whatever was asked for.
#pragma once

#include "analysis/formats/mdlog.hpp"
#include "workloads/gromacs/step_sequence.hpp"

namespace molrun::workloads {

// The metrics under which the result of mdrun keeps the next two.
inline constexpr const char* ensemble_metric = "ensemble";
inline constexpr const char* algorithms_metric = "algorithms";

// "100 ps at 300 K, by velocity rescaling [@bussi2007], and at constant volume"
std::string describe_ensemble(const analysis::MdLog& log);

// Sentences on the time step, the constraints and the cut-offs.
std::string describe_algorithms(const analysis::MdLog& log);

// For gromacs-prepare and gromacs-md.
void describe_simulation(StepSequence& steps);

// `timings` are the results of the repeats.
void describe_benchmark(const std::vector<Values>& timings, const plan::WorkContext& context,
                        plan::Work& work);

}  // namespace molrun::workloads
