// Each point of a sweep is a run of its own, in the sweep's folder. The sweep's record sums them up.
#pragma once

#include "runs/sessions.hpp"

namespace molrun::runs {

// Runs the points on this machine, side by side as far as it has room. Fails if any point fails.
void run_points(plan::Task& task, execution::Session& session, const plan::World& world);

// The request and the recipe of one point.
std::pair<plan::Request, catalog::Recipe> point_request(const execution::Record& sweep, int point);

std::string point_id(const execution::Record& sweep, int point);

// Brings the points up to date from their folders.
void read_points(execution::Record& sweep);

// Gives the sweep its headline and, once all its points have ended, its status.
void summarise_points(execution::Record& sweep);

}  // namespace molrun::runs
