// A dataset says how to recognise data on shared storage, and where to download it. docs/reference/catalog.md
// describes its YAML.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace molrun::catalog {

inline constexpr int dataset_format = 1;

// A named set of data files in the catalog, such as a benchmark system or a sequence database.
struct Dataset {
  fs::path source;  // its YAML file
  std::string name;
  std::string summary;
  std::vector<fs::path> files;    // these identify its folder; a file parameter gets the first
  std::vector<fs::path> look_in;  // where a site may have it, each as SITE_DATASET/PATH
  std::string url;
  std::string sha256;               // empty if its publisher gives none
  std::string terms;                // the address of terms of use that need the user's consent
  fs::path unpack_to;               // the subfolder into which an archive is unpacked
  std::int64_t bytes = 0;           // of the download; 0 if the server has to be asked
  std::int64_t unpacked_bytes = 0;  // roughly; 0 if no larger than the download
};

Dataset load_dataset(const fs::path& file);

}  // namespace molrun::catalog
