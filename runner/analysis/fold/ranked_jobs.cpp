#include "analysis/fold/ranked_jobs.hpp"

#include <algorithm>
#include <set>

#include "analysis/fold/job_zip.hpp"
#include "analysis/parallel.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t most_zips_kept = 100;  // whose best models stay in memory, for the 3D views

// Scores jobs for one task of a parallel loop.
struct JobScorer {
  const FoldInput& input;
  const FoldOptions& options;
  Backend& backend;
  int threads = 1;
  bool is_one_of_many = false;
  RankedJobs result;

  template <typename Work>
  void or_skip(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.fault() == Fault::machine) throw;
      result.skipped.push_back(error.problem());
    }
  }

  void add_job(JobFiles files) {
    if (input.pae_file && (is_one_of_many || files.models.size() > 1)) {
      fail(Fault::usage, "--pae is for one model, and there are several", "name its structure file");
    }
    files.models.front().pae_file = input.pae_file;
    or_skip([&] {
      std::vector<FoldModel>& models =
          result.jobs.emplace_back(analyze_fold(files, options, backend, threads)).models;
      for (std::size_t i = 1; i < models.size() && is_one_of_many; ++i) {
        models[i].structure.residues = std::vector<Residue>();
        models[i].pae_picture = std::vector<float>();
        models[i].contacts = std::vector<PointPair>();
      }
    });
  }

  // Its files are named as if the zip file were a folder.
  void add_zip(const fs::path& zip, bool keeps_best_text) {
    const WorkFolder work(input.scratch);
    const fs::path folder = work.path() / zip.filename();
    or_skip([&] {
      unpack_job_zip(zip, folder);
      FoundJobs found = find_jobs(folder);
      result.skipped = found.problems;
      is_one_of_many = is_one_of_many || found.jobs.size() > 1;
      for (JobFiles& files : found.jobs) add_job(std::move(files));
    });
    const auto shown = [&](const std::string& text) {
      return replace_all(text, folder.string(), zip.string());
    };
    for (Problem& problem : result.skipped) problem.message = shown(problem.message);
    for (FoldJob& job : result.jobs) {
      if (keeps_best_text) job.best_text = text_of_best_model(job);
      if (job.name == zip.filename()) job.name = printable(zip.stem().string());
      job.folder = shown(job.folder);
      for (FoldModel& model : job.models) model.file = shown(model.file);
      for (std::string& warning : job.warnings) warning = shown(warning);
    }
  }
};

// A job that two paths lead to counts once.
FoundJobs find_all_jobs(const std::vector<fs::path>& paths) {
  FoundJobs all;
  std::set<fs::path> seen;
  const auto is_new = [&](const fs::path& file) { return seen.insert(absolute_path(file)).second; };
  for (const fs::path& path : paths) {
    try {
      const FoundJobs found = find_jobs(path);
      std::ranges::copy_if(found.jobs, std::back_inserter(all.jobs), [&](const JobFiles& job) {
        return is_new(job.models.front().structures.front());
      });
      std::ranges::copy_if(found.zips, std::back_inserter(all.zips), is_new);
      std::ranges::copy(found.problems, std::back_inserter(all.problems));
      append(all.left_out, found.left_out);
    } catch (const Error& error) {
      if (!is_present(path)) throw;
      all.problems.push_back(error.problem());
    }
  }
  return all;
}

// The engines' own ranking scores cannot be compared between jobs. ipSAE can, unless some complex has no PAE.
// Then it stands in only for an ipTM that is missing.
void sort_jobs(RankedJobs& ranked) {
  const bool lacks_ipsae = std::ranges::any_of(ranked.jobs, [&](const FoldJob& job) {
    const FoldModel& best = job.models.front();
    return !best.interfaces.empty() && iptm_of(best) && !best.ipsae;
  });
  std::ranges::stable_sort(ranked.jobs, std::greater(), [&](const FoldJob& job) {
    const FoldModel& best = job.models.front();
    return std::tuple(lacks_ipsae && iptm_of(best) ? iptm_of(best) : best.ipsae, iptm_of(best),
                      best.mean_plddt);
  });
  const FoldModel& top = ranked.jobs.front().models.front();
  const bool has_only_ipsae = std::ranges::any_of(ranked.jobs, [&](const FoldJob& job) {
    return job.models.front().ipsae && !iptm_of(job.models.front());
  });
  Strings scores;
  if (!lacks_ipsae && top.ipsae) scores.emplace_back("ipSAE");
  if (iptm_of(top) || lacks_ipsae) {
    scores.emplace_back(lacks_ipsae && has_only_ipsae ? "ipTM or else ipSAE" : "ipTM");
  }
  scores.emplace_back("pLDDT");
  ranked.order = join(scores, ", then ");
}

// Jobs of one name are told apart by their folders.
void name_uniquely(std::vector<FoldJob>& jobs) {
  std::map<std::string, int> counts;
  for (const FoldJob& job : jobs) ++counts[job.name];
  for (FoldJob& job : jobs) {
    if (counts[job.name] == 1) continue;
    const fs::path path = job.folder.filename() == job.name ? job.folder : job.folder / job.name;
    job.name = printable(path.lexically_normal().string());
  }
}

}  // namespace

RankedJobs rank_jobs(const FoldInput& input, const FoldOptions& options, Backend& backend) {
  const FoundJobs found = find_all_jobs(input.paths);
  const std::size_t count = found.jobs.size() + found.zips.size();
  // The threads share the jobs if there are enough, and otherwise the models of each job.
  const int threads = std::min(backend.threads(), most_reading_threads);
  const bool is_by_job = count >= 2 * static_cast<std::size_t>(threads);
  std::vector<RankedJobs> parts(count);
  parallel_for(is_by_job ? threads : 1, count, [&](std::size_t i) {
    JobScorer scorer{input, options, backend, is_by_job ? 1 : threads, count > 1};
    if (i < found.jobs.size()) {
      scorer.add_job(found.jobs[i]);
    } else {
      const std::size_t zip = i - found.jobs.size();
      scorer.add_zip(found.zips[zip], input.keeps_best_text || zip < most_zips_kept);
    }
    parts[i] = std::move(scorer.result);
  });

  RankedJobs ranked{.skipped = found.problems};
  for (RankedJobs& part : parts) {
    std::ranges::move(part.jobs, std::back_inserter(ranked.jobs));
    std::ranges::move(part.skipped, std::back_inserter(ranked.skipped));
  }
  if (ranked.jobs.empty()) throw Error(Fault::usage, ranked.skipped.at(0));
  name_uniquely(ranked.jobs);
  sort_jobs(ranked);
  if (!found.left_out.empty()) {
    ranked.warnings.push_back("these structures belong to no job, and are left out: " +
                              first_few(found.left_out));
  }
  for (const Problem& problem : ranked.skipped) {
    ranked.warnings.push_back(problem.message + "; it is left out");
  }
  for (const FoldJob& job : ranked.jobs) append(ranked.warnings, job.warnings);
  return ranked;
}

}  // namespace molrun::analysis
