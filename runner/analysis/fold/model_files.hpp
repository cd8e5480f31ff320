// Finding the jobs in a folder, and the files of each job's models.
#pragma once

#include "analysis/fold/confidences.hpp"
#include "support/error.hpp"

namespace molrun::analysis {

// The structure and confidence files of one predicted model, and its place in the predictor's ranking.
struct ModelFiles {
  std::string name;
  std::vector<fs::path> structures;   // several files of the same model; the first is read
  std::vector<fs::path> confidences;  // earlier files take precedence
  std::optional<fs::path> pae_file;   // the user's choice, which is read first and has to hold a PAE
  std::optional<std::int64_t> rank;   // lower is better
  Confidences listed;                 // the scores given in the predictor's ranking file
  bool may_be_copy = false;           // of another model
};

// The models that an engine made for one input, with all their seeds and samples.
struct JobFiles {
  std::string name;
  fs::path folder;
  std::vector<ModelFiles> models;
};

// What a path holds.
struct FoundJobs {
  std::vector<JobFiles> jobs;
  std::vector<fs::path> zips;     // which may hold more
  std::vector<Problem> problems;  // of folders that could not be read
  Strings left_out;               // structures that lie beside the jobs' folders, and belong to none
};

// `path` is a folder, which is searched to some depth; FOLDER/JOB, where a folder holds several jobs; a zip
// file; or one file of a model. Fails if there is nothing.
FoundJobs find_jobs(const fs::path& path);

bool is_zip_name(const fs::path& file);

// Sorted, and without hidden files. Empty if it cannot be read.
std::vector<fs::path> visible_entries(const fs::path& folder);

}  // namespace molrun::analysis
