// Finding and checking AlphaFold's databases and parameters. A folder's name does not tell its layout, so its
// files are inspected.
#pragma once

#include <map>

#include "catalog/catalog.hpp"
#include "store/datasets.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "workloads/fold/alphafold_release.hpp"

namespace molrun::workloads {

// One of AlphaFold's sequence databases, template databases or sets of weights, as found on disk, and whether
// it is complete. Its path is a file, a folder, or the prefix of an HH-suite database.
struct Database {
  fs::path path;
  std::string identity;          // of its files' names, sizes and times
  std::vector<fs::path> mounts;  // its folder, and where its links lead out of that
  std::string defect;            // empty if it is all there, and readable
  std::string dataset;           // the downloadable dataset that provides it
};

// A folder of AlphaFold's databases, such as a site's data.2, and what was found in it.
struct DatabaseFolder {
  std::string name;
  fs::path path;                                         // empty for the downloads
  std::map<std::string, std::vector<Database>> by_role;  // the oldest first; never none
};

// The databases chosen for a prediction, by their roles, such as uniref90.
using Databases = std::map<std::string, Database>;

// Those that a shell pattern matches.
std::vector<fs::path> matching_files(const fs::path& folder, const std::string& pattern);

// One file, or one folder, of those in `folder`.
Database inspect_database(const fs::path& folder, const fs::path& name);

DatabaseFolder inspect_databases(const fs::path& path);

// Each role is a dataset of its own, and so has a folder of its own. Most are usually missing.
DatabaseFolder inspect_downloads(const catalog::Catalog& catalog, const store::SiteDatasets& of_site,
                                 const store::StorePaths& stores);

// `wanted` is absolute paths with colons between them, the name of a folder below the site's, or empty for
// all that the site has: its default first, and then the newest.
std::vector<fs::path> find_databases(const std::string& wanted,
                                     const std::map<std::string, fs::path>& of_site);

Databases choose_databases(const DatabaseFolder& folder, const Presets& presets,
                           const AlphaFoldRelease& release);

Databases choose_databases(const DatabaseFolder& folder, const Strings& roles, bool prefers_newest = true);

// Adds what a step has to mount to read them.
void add_mounts(const Databases& databases, std::vector<catalog::Mount>& mounts);

// The first thing that is wrong with them; empty if nothing is.
std::string defect_of(const Databases& databases);

// For `molrun list datasets`.
std::vector<Strings> list_databases(const std::map<std::string, fs::path>& of_site);

}  // namespace molrun::workloads
