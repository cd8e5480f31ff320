// The sentences of a prediction's methods paragraph. Each function adds none until its step has run.
#pragma once

#include "workloads/fold/engine.hpp"

namespace molrun::workloads {

void describe_search(const SearchSet& set, const plan::WorkContext& context, plan::Work& work);

// `models` are those of each target.
void describe_prediction(const PredictionEngine& engine, const PredictionFacts& facts, std::int64_t models,
                         const plan::WorkContext& context, plan::Work& work);

}  // namespace molrun::workloads
