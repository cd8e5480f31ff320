// The header of a GROMACS run input. It is read by hand because it must be known before anything starts,
// for files of any release, on machines without libgromacs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace molrun {

struct TprHeader {
  std::string release;  // of the GROMACS that wrote it
  int atoms = 0;
};

// Of a release of GROMACS, such as "2023.4-conda_forge". 0 if it is not one of the yearly releases.
int year_of(const std::string& release);

// `head` is the start of a file of `file_size` bytes. Fails unless that is a run input, and, as far as
// the header tells, a whole one.
TprHeader parse_tpr_header(std::string_view head, std::uint64_t file_size);

}  // namespace molrun
