// Which engine predicts: what each can fold, and which suits the GPU and the weights at hand.
#pragma once

#include "workloads/fold/engine.hpp"

namespace molrun::workloads {

// Fails, naming the engines that could, unless this one can fold all the targets as the request asks.
void require_able_engine(const PredictionEngine& engine, const std::vector<const plan::Target*>& targets,
                         const plan::Request& request);

// For the recipe fold: the engine of --engine, or for auto the best one.
plan::ImageChoice choose_engine(const plan::Request& request, const std::vector<const plan::Target*>& targets,
                                const plan::World& world);

// For the recipe alphafold: ColabFold's image, on GPUs for which there is one and none of AlphaFold's own.
plan::ImageChoice choose_alphafold_image(const plan::Request& request,
                                         const std::vector<const plan::Target*>& targets,
                                         const plan::World& world);

}  // namespace molrun::workloads
