// The folder in which students' runs leave their records and reports for the instructor.
//
// Anyone may make a folder in it, and only its owner list it. What is made there inherits its group, which is
// how the instructor reads what other students cannot.
#pragma once

#include "execution/record.hpp"

namespace molrun {

void make_hand_in(const fs::path& folder);

bool is_hand_in(const fs::path& folder);

// Fails unless this user can hand in there.
void require_hand_in(const fs::path& folder);

// `report` is empty while the run is live.
void hand_in(const Record& record, const std::string& report);

// By the name of the user who owns the files. No run's folder is handed in, so `folder` names its report.
std::map<std::string, std::vector<Record>> read_hand_in(const fs::path& folder);

}  // namespace molrun
