#include "schedulers/slurm/image_jobs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "execution/provision.hpp"
#include "execution/schema/request_json.hpp"
#include "host/scratch.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/script.hpp"
#include "run_report/run_report.hpp"
#include "runtimes/modules.hpp"
#include "schedulers/slurm/endings.hpp"
#include "schedulers/slurm/feeding.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "store/image_download.hpp"
#include "store/image_files.hpp"
#include "store/store_lock.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/hash.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::schedulers {
namespace {

// The files in a job's folder. It also has ID.log and ID.json, the outcome, of each job that has run there.
constexpr int image_job_format = 1;
constexpr const char* request_file = "request.json";
constexpr const char* download_folder = "download";
constexpr const char* no_network_file = "no-network";  // left by a job whose node could not download

constexpr const char* jobs_folder = "image-jobs";

std::string image_job_name(const fs::path& missing) {
  return "molrun-image-" + sha256(missing.string()).substr(0, 12);
}

fs::path folder_of_image_job(const plan::ExecutionEnvironment& execution, const std::string& name) {
  return execution.stores.destination(jobs_folder) / name;
}

fs::path outcome_file(const execution::Job& job) { return fs::path(job.log).replace_extension(".json"); }

std::string describe_software(const plan::ExecutionEnvironment& execution) {
  return execution.image.empty() ? "the Python environment"
                                 : "image " + catalog::full_name(execution.image.front().image);
}

bool lacks_network(const plan::Request& request, const fs::path& folder) {
  return !request.site.cluster.network || is_present(folder / no_network_file);
}

// The run's account, partition and the like, without what only its own steps need.
plan::Request for_image_job(plan::Request request, const plan::ExecutionEnvironment& execution) {
  catalog::JobOptions& slurm = request.slurm;
  const bool has_memory = catalog::sets_memory(slurm);  // and so molrun has chosen none
  std::erase_if(slurm.values, [](const auto& option) {
    return !is_one_of(option.first, {"account", "partition", "qos", "reservation"});
  });
  const Pattern of_steps(
      "^(--(array|begin|constraint|core|cpu|deadline|dependency|exclusive|gpu|gres|hint|hold|mem|node|ntasks|"
      "signal|socket|thread|time)|-[abcCdGHnNtw])",
      Pattern::Use::match);
  std::erase_if(slurm.sbatch_args, [&](const std::string& option) { return of_steps.matches(option); });
  if (has_memory) catalog::set_job_option(slurm, "memory", "8G");
  slurm.exclusive = false;
  request.cpus.reset();
  request.nodes.reset();
  request.sweep.clear();
  if (!execution.image.empty() && !execution.image.front().image.variant.empty()) {
    request.image = catalog::full_name(execution.image.front().image);
  }
  return request;
}

std::string image_job_script(const plan::Request& request, const execution::Job& job,
                             const fs::path& folder) {
  Strings options{"--job-name=" + job.name};
  append(options, resource_options(request, job));
  // With a least time, Slurm lowers the limit to what the partition or the account allows.
  append(options, {"--time=120", "--time-min=30", "--no-requeue"});
  return script_head(options, request) + "\n" + plan::shell_comment("This job " + job.steps.front() + ".") +
         "\n" + runtimes::load_job_modules(request.site.cluster) + "exec " +
         shell_line({{own_path(), "job", "image", folder}}) + "\n";
}

void write_request(const fs::path& folder, const plan::Request& request, const Strings& other_variants) {
  make_folders(folder);
  std::error_code no_modes;
  fs::permissions(folder, fs::perms::owner_all, no_modes);  // a request may hold the user's variables
  write_file(folder / request_file,
             dump({{"format", image_job_format}, {"request", request}, {"other_variants", other_variants}}));
}

bool is_network_failure(const Problem& problem) {
  return Pattern(
             "(?i)could ?n.t resolve|could not resolve|failure resolving|failure in name resolution|no such "
             "host|"
             "dial tcp|network is unreachable|no route to host|failed to connect|connection timed out|dns "
             "error",
             Pattern::Use::match)
      .matches(problem.excerpt);
}

void get_image(const fs::path& folder, const plan::World& world) {
  const Json stored = Json::parse(read_file(folder / request_file));
  if (stored.at("format") != image_job_format) {
    fail(Fault::machine, "another release of molrun has submitted this job",
         "molrun resume submits it again");
  }
  const auto request = stored.at("request").get<plan::Request>();
  // It chooses as the login node did, and works with this node's scratch disk.
  plan::World on_login = world;
  on_login.environment = plan::with_scratch(world.environment, request);
  on_login.environment[host::scratch_variable] = host::scratch_folder(on_login.environment);
  const Environment on_node = on_login.environment;
  on_login.environment.erase("SLURM_JOB_ID");
  plan::ExecutionEnvironment execution = plan::choose_execution_environment(request, on_login);
  execution.environment = on_node;
  execution.other_variants = stored.value("other_variants", Strings{});
  store::use_download(execution.image, folder / download_folder);

  say(fmt::format("getting {} on {}, in {}", describe_software(execution),
                  variable(on_node, "SLURMD_NODENAME"), on_node.at(host::scratch_variable)));
  execution::provide_software(execution, request, world,
                              folder / (variable(on_node, "SLURM_JOB_ID") + "-programs.log"));
  remove_tree(folder / download_folder);
}

}  // namespace

std::optional<PlannedJob> plan_image_job(const plan::ExecutionEnvironment& execution,
                                         const plan::Request& request) {
  const auto missing = execution::missing_software(execution);
  if (!missing) return std::nullopt;
  const std::string name = image_job_name(*missing);
  const fs::path folder = folder_of_image_job(execution, name);
  const bool is_offline = lacks_network(request, folder);
  if (is_offline && (execution.image.empty() || !store::can_download(execution.image))) return std::nullopt;
  // An image that was built or loaded by hand is only in this machine's Podman or Docker.
  const runtimes::ImageStore* engine = execution.runtime->images();
  if (engine != nullptr && engine->peek(execution.image.front().reference)) return std::nullopt;
  for (const store::StoredImage& link : execution.image) {
    if (store::why_unobtainable(link.image, execution.environment)) return std::nullopt;
  }

  plan::Request own = for_image_job(request, execution);
  own.gpus = 0;
  PlannedJob job{{.name = name,
                  .steps = {(is_offline ? "converts " : "gets ") + describe_software(execution) +
                            (is_offline ? ", which the login node downloads" : "")},
                  .cpus = plan::compute_node(own).usable_cpus}};
  job.billed_gpus = plan::billed_gpus(own, 0, job.cpus);
  job.script = image_job_script(own, job, folder);
  return job;
}

std::optional<execution::Job> start_image_job(const plan::ExecutionEnvironment& execution,
                                              const plan::Request& request, const plan::World& world,
                                              const fs::path& log) {
  auto job = plan_image_job(execution, request);
  runtimes::ImageStore* engine = plan::is_only_on_nodes(execution) ? nullptr : execution.runtime->images();
  if (!job || (engine != nullptr && !store::is_from_catalog(execution.image) &&
               engine->find(execution.image.front().reference))) {
    return std::nullopt;
  }
  const fs::path folder = execution.stores.make_destination(jobs_folder) / job->name;
  const store::StoreLock lock(folder, describe_software(execution));
  const auto queue = Queue::ask({*job}, ::geteuid());
  Strings earlier;
  for (const QueueEntry& entry : queue ? queue->entries() : std::vector<QueueEntry>{}) {
    if (is_one_of(entry.state, {"PENDING", "CONFIGURING", "RUNNING"})) job->id = entry.id;
    earlier.push_back(entry.id);
  }
  if (!job->id.empty()) {
    say(fmt::format("job {} already {}", job->id, job->steps.front()));
  } else if (!execution::missing_software(execution)) {
    return std::nullopt;  // a job has ended meanwhile
  } else {
    write_request(folder, for_image_job(request, execution), execution.other_variants);
    write_file(folder / "job.sh", job->script);
    if (lacks_network(request, folder)) {
      execution::download_for_nodes(execution, folder / download_folder, world, log);
    }
    const Strings options{"--chdir=" + folder.string(),
                          "--output=" + replace_all(folder, "%", "%%") + "/%j.log"};
    wait_for_room([&] { job->id = sbatch(job->name, folder / "job.sh", options, earlier); });
    say(fmt::format("submitted job {}: {}; it {}", job->id, run_report::describe_resources(*job),
                    job->steps.front()));
  }
  job->log = folder / (job->id + ".log");
  return *job;
}

std::optional<Problem> failure_of_image_job(execution::Job& job, Queue& queue) {
  const auto entry = queue.find(job);
  std::tie(job.state, job.reason) =
      entry ? std::pair(entry->state, entry->reason) : std::pair<std::string, std::string>();
  const Json outcome = Json::parse(read_if_readable(outcome_file(job)).value_or(""), nullptr, false);
  if (outcome.is_object() && outcome.contains("error")) return outcome.at("error").get<Problem>();
  if (outcome.is_object() && !is_active(job.state)) job.state = "COMPLETED";
  if (is_active(job.state) || job.state == "COMPLETED") return std::nullopt;

  const std::string state = job.state.empty() ? ending_in_log(job.log) : job.state;
  const bool is_too_large = is_one_of(state, {"TIMEOUT", "OUT_OF_MEMORY"});
  return Problem{fmt::format("job {}, which {}, has ended without the image{}", job.id, job.steps.front(),
                             state.empty() ? "" : " (" + state + ")"),
                 is_too_large
                     ? "run molrun prepare in an allocation with more time and memory, and then molrun resume"
                     : "molrun resume submits it again",
                 excerpt_of_file(job.log)};
}

void release_image_jobs(const std::vector<execution::Job>& jobs) {
  for (const execution::Job& job : jobs) {
    if (!is_present(outcome_file(job)) && !has_dependents(job.id)) {
      capture({{"scancel", "--quiet", "--name=" + job.name, job.id}});
    }
  }
}

int get_image_on_node(const fs::path& folder, const plan::World& world) {
  hold_signals();
  const std::string id = variable(world.environment, "SLURM_JOB_ID");
  Json outcome{{"format", image_job_format}};
  try {
    get_image(folder, world);
  } catch (const Stopped&) {
    throw;
  } catch (const std::exception&) {
    Problem problem = current_error().problem();
    problem.message = fmt::format("in job {} on {}, {}", id, variable(world.environment, "SLURMD_NODENAME"),
                                  problem.message);
    if (is_network_failure(problem) && !is_present(folder / download_folder)) {
      write_file(folder / no_network_file, "");
      problem.cause = "the node has no network";
      problem.hint =
          "try again, with molrun resume for a run: the login node then downloads it; 'network: false' under "
          "'cluster' in the site's profile has that done from the start";
    }
    outcome["error"] = problem;
    say("the job has failed; the runs that waited for it tell why");
  }
  write_file(folder / (id + ".json"), dump(outcome));
  return outcome.contains("error") ? static_cast<int>(Fault::machine) : 0;
}

}  // namespace molrun::schedulers
