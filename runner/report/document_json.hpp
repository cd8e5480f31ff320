// The parts of a report as JSON, for the files that store them.
#pragma once

#include "report/document.hpp"
#include "support/json.hpp"

namespace molrun::report {

MOLRUN_JSON(Bar, label, value)
MOLRUN_JSON(Section, title, note, table, bars, unit, code, structure, pictures, is_result)

}  // namespace molrun::report
