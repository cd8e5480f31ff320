// Each point of a sweep is a run of its own, in the sweep's folder. The sweep's record sums them up.
#pragma once

#include "runs/sessions.hpp"

namespace molrun {

// One after another, on this machine. Fails if any of them does.
void run_points(Task& task, Session& session, const World& world);

// The request and the recipe of one point.
std::pair<Request, Recipe> point_request(const Record& sweep, int point);

// A session at a point's run: its first, or the next. It has yet to be claimed.
Session point_session(const Record& sweep, int point, const Task& task);

// Brings the points up to date from their folders.
void read_points(Record& sweep);

// Gives the sweep its headline and, once all its points have ended, its status.
void sum_up(Record& sweep);

}  // namespace molrun
