// Brings what an earlier release has stored up to the present schema, in memory. The files stay as they are.
#pragma once

#include "support/json.hpp"

namespace molrun::execution {

// run.json and session.json
void migrate_record(Json& record);

// start.json
void migrate_attempt_start(Json& start);

}  // namespace molrun::execution
