// A job whose step keeps a checkpoint queues itself again, and so outlasts its time limit.
#pragma once

#include <functional>

#include "execution/session.hpp"
#include "plan/task.hpp"

namespace molrun::schedulers {

// Does the work, but stops it shortly before the time limit. If it was stopped so, or a step crashed, and it
// has got further, the job is queued again and the result is false. Otherwise what the work throws goes on.
bool finish_or_requeue(const execution::Session& session, execution::Job& job,
                       const std::function<void()>& work);

}  // namespace molrun::schedulers
