// The steps of a prediction, whatever its engine: search, predict and score.
#pragma once

#include "workloads/fold/engine.hpp"

namespace molrun::workloads {

// `search_image` is empty if the engine's own image can make the searches. Returns the number of models of
// each target.
std::int64_t plan_prediction(const PredictionEngine& engine, const PredictionFacts& facts,
                             const std::string& search_image, const plan::WorkContext& context,
                             plan::Work& work);

}  // namespace molrun::workloads
