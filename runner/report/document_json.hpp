// The parts of a report as JSON, for the files that store them.
#pragma once

#include "report/document.hpp"
#include "support/json.hpp"

namespace molrun::report {

inline void to_json(Json& json, Trust trust) { json = name_of(trust); }

inline void from_json(const Json& json, Trust& trust) {
  trust = Trust::note;
  for (const Trust known : {Trust::good, Trust::caution, Trust::poor}) {
    if (json == name_of(known)) trust = known;
  }
}

MOLRUN_JSON(Bar, label, value)
MOLRUN_JSON(Finding, topic, trust, text)
MOLRUN_JSON(Section, title, note, table, bars, unit, code, structure, view, pictures, findings, is_result)

}  // namespace molrun::report
