// Each runtime is really started, in the way that a step starts it.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor/doctor.hpp"
#include "execution/provision.hpp"
#include "host/devices.hpp"
#include "host/file_systems.hpp"
#include "plan/execution_environment.hpp"
#include "plan/gpu_offer.hpp"
#include "runtimes/host_setup.hpp"
#include "store/python.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::doctor {
namespace {

constexpr const char* trial_image = "debian";
constexpr std::int64_t image_bytes = std::int64_t{5} << 30U;
constexpr std::int64_t gpu_image_bytes = std::int64_t{100} << 30U;  // an image with ROCm has tens of GB

class Trials {
 public:
  Trials(const DoctorContext& context, std::string runtime, CheckResults& findings)
      : context_(context), runtime_(std::move(runtime)), findings_(findings) {}

  void try_containers() {
    if (!attempt([&] { return start_container(); }) || runtime_ != context_.request.runtime) return;
    const bool has_gpus = !host::survey_gpus(context_.root).gpus.empty();
    findings_.push_back(check_store(has_gpus ? gpu_image_bytes : image_bytes));
    // Why there may be none to pass is for the checks of the GPUs to say.
    if (const plan::ExecutionEnvironment execution = equipment_for(trial_image, 1); is_usable(execution)) {
      attempt([&] { return pass_gpu(host::likely_grant(execution.lease_request)); });
    }
  }

  void try_host() {
    attempt([&] { return start_on_host(""); });
    for (const std::string& name : keys_of(context_.request.site.environments)) {
      attempt([&] { return at_place("environment " + name, [&] { return start_on_host(name); }); });
    }
  }

 private:
  // `trial` returns what it has shown, or fails.
  bool attempt(const std::function<std::string()>& trial) {
    try {
      findings_.push_back({runtime_, Health::ok, {trial()}});
    } catch (const Error& error) {
      const Problem& problem = error.problem();
      findings_.push_back({runtime_, runtime_ == context_.request.runtime ? Health::failed : Health::warning,
                           catalog::diagnose(problem, problem.excerpt, context_.world.catalog.signatures())});
    }
    return findings_.back().health == Health::ok;
  }

  [[nodiscard]] plan::ExecutionEnvironment equipment_for(const std::string& image, int gpus = 0) const {
    plan::Request request = context_.request;
    request.runtime = runtime_;
    request.image = image;
    request.gpus = gpus;
    request.scheduler = plan::local_scheduler;
    return plan::choose_execution_environment(request, context_.world);
  }

  [[nodiscard]] bool is_usable(const plan::ExecutionEnvironment& execution) const {
    return !plan::offer_gpus({.env = context_.request.env, .gpus = 1}, *execution.runtime,
                             context_.world.environment)
                .problem;
  }

  // Runs a line of shell in the trial folder.
  void start(plan::ExecutionEnvironment execution, const host::Grant& grant, const std::string& script,
             const std::string& purpose) {
    const plan::World& world = context_.world;
    const WorkFolder folder(execution.stores.own);  // stands in for a run folder
    runtimes::Launch launch{.command = {{"sh", "-c", script + "; touch made"}},
                            .name = "molrun-doctor-" + random_hex(8),
                            .directory = folder.path(),
                            .mounts = {{folder.path(), folder.path()}}};
    plan::complete_launch(launch, execution, grant);
    runtimes::Runtime& runtime = *execution.runtime;
    if (const auto problems = runtime.problems(launch); !problems.empty()) {
      throw Error(Fault::machine, problems.front());
    }
    const fs::path log = user_places(world.environment).cache / "images/doctor.log";
    execution::provide_software(execution, context_.request, world, log);
    store_ = runtime.images() != nullptr ? runtime.images()->folder() : execution.image_file.parent_path();
    if (runtime.images() != nullptr) store_fix_ = runtime.images()->how_to_move();
    launch.unpacked = launch.name;
    plan::complete_launch(launch, execution, grant);
    const execution::UnpackedImage unpacked(runtime, launch, world.catalog, log);
    const Output output = capture(runtime.wrap(launch), folder.path());
    struct stat made {};
    if (output.exit_code != 0 || ::stat((folder.path() / "made").c_str(), &made) != 0) {
      fail(Fault::machine, "cannot " + purpose,
           "show this to the machine's administrator, or choose another --runtime",
           excerpt_of(output.out + output.err));
    }
    if (made.st_uid != folder_owner(folder.path())) {
      fail(Fault::machine, fmt::format("what a step writes belongs to user {}, and not to you", made.st_uid),
           "keep runs on other storage with --out or MOLRUN_HOME, or choose another --runtime");
    }
  }

  static unsigned folder_owner(const fs::path& folder) {
    struct stat status {};
    return ::stat(folder.c_str(), &status) == 0 ? status.st_uid : ::geteuid();
  }

  std::string start_container() {
    start(equipment_for(trial_image), {}, ":",
          "start a container that writes in " +
              plan::data_folder(context_.request, context_.world.environment).string());
    return "started a container, and what it wrote is yours";
  }

  // Opening a GPU's files disturbs nobody, so this takes no lease.
  std::string pass_gpu(const host::Grant& grant) {
    Strings openings{":"};
    for (const host::Device& device : host::devices_of(grant.gpus, context_.root).files) {
      openings.push_back("exec 3<>" + device.target.string());
    }
    const std::string gpu = "GPU " + std::to_string(grant.gpus.front().index);
    start(equipment_for(trial_image), grant, join(openings, "; "), "open " + gpu + " in a container");
    return "passed " + gpu + " to a container";
  }

  std::string start_on_host(const std::string& software) {
    plan::ExecutionEnvironment execution = equipment_for(software);
    if (!store::is_made(execution.setup)) return "molrun prepare makes the environment " + software;
    const std::string setup = runtimes::describe(execution.setup);
    start(std::move(execution), {}, ":", setup.empty() ? "start a program" : "set up " + setup);
    return setup.empty() ? "started a program" : "set up " + software + " with " + setup;
  }

  [[nodiscard]] CheckResult check_store(std::int64_t wanted_bytes) const {
    if (store_fix_.empty()) {
      return check_space("images", store_, wanted_bytes, "set 'store' to a folder on other storage",
                         context_.root);
    }
    if (const host::FileSystem system = host::file_system_of(store_, context_.root);
        host::is_on_network(system)) {
      return {
          "images",
          Health::warning,
          {fmt::format("{} is on {}, where images are slow or fail to unpack", store_.string(), system.type),
           store_fix_}};
    }
    return check_space("images", store_, wanted_bytes, store_fix_, context_.root);
  }

  const DoctorContext& context_;
  std::string runtime_;
  CheckResults& findings_;
  fs::path store_;
  std::string store_fix_;  // how to move it, if it is the runtime's own
};

}  // namespace

void check_runtimes(const DoctorContext& context, CheckResults& findings) {
  std::ignore = runtimes::runtime_kind(context.request.runtime);  // fails if it is unknown
  // A login node has no room for images, and what works there says nothing of the compute nodes.
  const bool is_login_node = plan::is_remote(context.request, context.world.environment) &&
                             host::has_slurm(context.world.environment);
  const std::string on_node = "; to start it, run molrun doctor in an allocation";
  for (const runtimes::RuntimeKind& kind : runtimes::runtime_kinds()) {
    const std::string& name = kind.name;
    const bool is_installed = runtimes::is_installed_runtime(name, context.world.environment);
    if (!kind.has_containers) {
      Trials(context, name, findings).try_host();
    } else if (kind.needs_slurm && is_installed && !host::allocation_of(context.world.environment)) {
      findings.push_back({name, Health::ok, {"srun has it" + on_node}});
    } else if (is_login_node && is_installed) {
      findings.push_back({name, Health::ok, {"installed" + on_node}});
    } else if (is_login_node && !kind.needs_slurm && name == context.request.runtime) {
      findings.push_back({name, Health::warning, {"not on this login node" + on_node}});
    } else if (is_installed || name == context.request.runtime) {
      say("starting " + name);
      Trials(context, name, findings).try_containers();
    } else {
      findings.push_back({name, Health::ok, {"not installed, and not needed"}});
    }
  }
}

}  // namespace molrun::doctor
