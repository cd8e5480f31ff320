// A dataset says how to recognise data on shared storage, and where to download it. docs/storage.md describes
// its YAML.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace molrun {

inline constexpr int dataset_format = 1;

struct Dataset {
  fs::path source;
  std::string name;
  std::string summary;
  std::vector<fs::path> files;    // by which its folder is known; a file parameter gets the first
  std::vector<fs::path> look_in;  // each the name of a site's dataset, and a path below that
  std::string url;
  std::string sha256;               // empty if its publisher gives none
  fs::path unpack_to;               // the folder within the dataset's that an archive fills
  std::int64_t bytes = 0;           // of the download; 0 if the server has to be asked
  std::int64_t unpacked_bytes = 0;  // roughly; 0 if it is no more than that
};

Dataset load_dataset(const fs::path& file);

}  // namespace molrun
