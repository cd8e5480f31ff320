// The header of a GROMACS .tpr file. It is read by hand because it must be known before anything starts,
// for files of any release, on machines without libgromacs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace molrun::analysis {

// The header of a GROMACS .tpr file: the release that wrote the file, and the number of atoms.
struct TprHeader {
  std::string release;  // of the GROMACS that wrote it
  int atoms = 0;
};

// The year of a GROMACS release such as "2023.4-conda_forge", or 0 if it is not a yearly release.
int year_of(const std::string& release);

// `head` is the start of a file of `file_size` bytes. Fails unless that is a .tpr file, and, as far as
// the header tells, a whole one.
TprHeader parse_tpr_header(std::string_view head, std::uint64_t file_size);

}  // namespace molrun::analysis
