#include "plan/execution_environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/gpu_models.hpp"
#include "host/processes.hpp"
#include "host/rocm.hpp"
#include "host/scratch.hpp"
#include "host/snapshot.hpp"
#include "host/sysfs.hpp"
#include "host/visibility.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/gpu_offer.hpp"
#include "plan/storage_access.hpp"
#include "plan/variant_choice.hpp"
#include "runtimes/host_setup.hpp"
#include "store/image_files.hpp"
#include "store/python.hpp"
#include "support/process.hpp"

namespace molrun::plan {
namespace {

// Where the image has the program, if its entry says; or else the name itself.
std::string program_path(const ExecutionEnvironment& execution, const std::string& name) {
  const bool is_known = !execution.image.empty() && execution.image.front().image.programs.contains(name);
  return is_known ? execution.image.front().image.programs.at(name) : name;
}

std::string installed_rocm(const fs::path& root, const std::string& version, const std::string& otherwise) {
  const auto install = host::pick_rocm(host::find_rocm(root), version);
  return install ? install->version : otherwise;
}

void choose_setup(ExecutionEnvironment& execution, const Request& request) {
  catalog::HostSetup& setup = execution.setup;
  const std::string software = split(request.image, '@').front();
  if (request.site.environments.contains(software)) setup = request.site.environments.at(software);
  if (!setup.uv.packages.empty()) setup.venv = store::venv_for(software, setup.uv, execution.stores.own);
  if (!request.venv.empty()) setup = {.venv = request.venv};
  if (!request.conda.empty()) setup = {.modules = setup.modules, .conda = request.conda};
  const std::string& conda_module = request.site.cluster.conda_module;
  if (!setup.conda.empty() && !conda_module.empty() && !is_one_of(conda_module, setup.modules)) {
    setup.modules.push_back(conda_module);
  }
  const auto is_rocm = [](const std::string& name) { return name.starts_with("rocm/"); };
  if (std::ranges::any_of(request.modules, is_rocm)) std::erase_if(setup.modules, is_rocm);
  append(setup.modules, request.modules);
  if (!request.rocm.empty()) setup.rocm = request.rocm;
  if (const std::string text = runtimes::describe(setup); !text.empty()) {
    execution.notes.push_back("steps run with " + text);
  }

  if (!store::is_made(setup)) {
    execution.notes.push_back("uv first makes that environment, with " + join(setup.uv.packages, " "));
  }

  // Only a warning, since a module or a Python package may bring a ROCm of its own.
  const std::string rocm = installed_rocm(execution.lease_request.root, setup.rocm, setup.rocm);
  if (const auto& gpus = execution.lease_request.candidates;
      !gpus.empty() && !host::supports_rocm(gpus.front(), rocm)) {
    execution.warnings.push_back(fmt::format("{} needs {}, not {}; --rocm chooses another version",
                                             describe(gpus.front()), host::describe_rocm_range(gpus.front()),
                                             rocm));
  }
}

void locate_file(ExecutionEnvironment& execution) {
  const store::StoredImage& image = execution.image.front();
  const std::string extension = execution.runtime->image_extension();
  if (!extension.empty()) execution.image_file = image_file(image, extension, execution.stores);
  const fs::path& file = image.image.file;
  if (file.empty()) return;
  if (const std::string warning = runtimes::check_image_file(execution.runtime->kind(), file);
      !warning.empty()) {
    execution.warnings.push_back(warning);
  }
  if (!is_present(file)) {
    execution.problems.push_back({file.string() + " is not on this machine", "check the spelling"});
  }
}

// Of several kinds of GPU, the first for which a variant is sure to fit.
void choose_image(ExecutionEnvironment& execution, const Request& request, const std::vector<GpuKind>& kinds,
                  const catalog::Catalog& catalog) {
  if (request.image.empty()) {
    fail(Fault::usage, "there is no image to run in",
         "add image: to the recipe, or give --image; or run without a container: --runtime host");
  }
  const std::string& name =
      request.site.images.contains(request.image) ? request.site.images.at(request.image) : request.image;
  if (name != request.image) {
    execution.notes.push_back(fmt::format("a setting replaces image {} with {}", request.image, name));
  }
  const std::vector<catalog::Image> variants = catalog.variants(name);
  VariantRequest wanted{.rocm = request.rocm,
                        .is_named = contains(name, "@"),
                        .preferred = request.preferred_variants,
                        .commands = request.commands};
  VariantChoice choice = choose_variant(variants, wanted);
  if (!kinds.empty()) wanted.host_rocm = installed_rocm(execution.lease_request.root, "", request.site.rocm);
  const auto doubts = [](const VariantChoice& other) {
    return std::pair(other.problem.has_value(), !other.warning.empty());
  };
  for (const GpuKind& kind : kinds) {
    wanted.gpu = kind.front();
    const VariantChoice next = choose_variant(variants, wanted);
    if (&kind != &kinds.front() && doubts(next) >= doubts(choice)) continue;
    choice = next;
    execution.lease_request.candidates = kind;
  }

  use_variant(execution, choice.image, catalog);
  if (!kinds.empty() && !choice.problem) {
    wanted.gpu = execution.lease_request.candidates.front();
    execution.other_variants = variants_after(choice.image, variants, wanted);
  }
  if (execution.is_remote && kinds.empty() && request.gpus > 0) {
    execution.image_is_settled = variants.size() == 1 && choice.image.containerfile.empty();
    if (!execution.image_is_settled) {
      execution.notes.emplace_back(
          "Slurm does not tell the GPU's model, so the job chooses and gets the image; 'gpu' in a site's "
          "profile settles it sooner");
    }
  }
  const bool lacks_gpus = kinds.empty() && request.gpus > 0;  // so the choice says nothing
  if (!choice.reason.empty() && !lacks_gpus) execution.notes.push_back(choice.reason);
  if (!choice.warning.empty()) execution.warnings.push_back(choice.warning);
  if (!choice.image.caveat.empty() && !choice.problem && !lacks_gpus) {
    execution.warnings.push_back("image " + catalog::full_name(choice.image) + " " + choice.image.caveat);
  }
  if (choice.problem) execution.problems.push_back(execution.unpreparable.emplace(*choice.problem));
}

// A run that does not need such a dataset must not be told about it.
bool is_sites_dataset(const fs::path& folder, const Request& request) {
  return std::ranges::any_of(request.site.datasets,
                             [&](const auto& dataset) { return dataset.second == folder; });
}

void check_storage_and_cpus(ExecutionEnvironment& execution, const Request& request) {
  for (const catalog::Mount& bind : request.binds) {
    if (bind.source == cache_folder(request)) continue;
    if (const auto problem = why_unreadable(bind.source);
        problem && !is_sites_dataset(bind.source, request)) {
      execution.warnings.push_back(problem->message + "; " + problem->hint);
    }
    if (is_present(bind.source)) continue;
    execution.problems.push_back({"cannot bind " + bind.source.string() + ": it is not on this machine",
                                  "mount that storage, or choose another --site"});
  }
  if (!request.storage.folder.empty() && !is_present(request.storage.folder)) {
    execution.problems.push_back(
        {"runs and caches are to go in " + request.storage.folder.string() + ", which is not on this machine",
         "name a folder of yours under 'storage' in your configuration"});
    execution.unpreparable = execution.problems.back();
  }
  if (!request.cpus || execution.is_remote || execution.allocation || execution.is_other_machine) return;
  if (const int usable = host::machine_at(execution.lease_request.root).usable_cpus; *request.cpus > usable) {
    execution.problems.push_back({fmt::format("--cpus {}: only {} can be used here", *request.cpus, usable),
                                  "ask for fewer, or leave the option out to use them all"});
  }
}

// They may have been put there since the world was made.
void check_secrets(ExecutionEnvironment& execution, const Request& request) {
  execution.secrets = request.secrets;
  for (const std::string& name : request.secrets) {
    if (own_environment().contains(name)) continue;
    execution.problems.push_back({"the run needs the variable " + name + ", whose value is not recorded",
                                  "set it first: export " + name + "=..."});
  }
}

// Slurm has set the GPUs aside and binds the CPUs, so leases only keep the job's own steps apart.
void keep_to_allocation(ExecutionEnvironment& execution, const Request& request,
                        const Environment& environment) {
  execution.allocation = host::allocation_of(environment);
  if (!execution.allocation && !execution.is_remote) return;
  execution.share = 1;
  execution.lease_request.allow_busy = true;
  execution.lease_request.cpus = 0;
  if (!execution.allocation) return;
  const Pattern of_fabric("^(FI|NCCL|OMPI_MCA|RCCL|UCX)_", Pattern::Use::match);
  for (const auto& [name, value] : environment) {
    if (of_fabric.matches(name)) execution.fabric[name] = value;
  }
  const std::string job = execution.allocation->job + "-" + variable(environment, "SLURMD_NODENAME");
  execution.lease_request.folder = fmt::format("/tmp/molrun-leases-{}-{}", ::geteuid(), job);
  for (const std::string& device :
       request.nodes > 1 ? request.site.cluster.interconnect.devices : Strings{}) {
    if (!is_present(device)) {
      execution.warnings.push_back(
          device + " is not on this node, so the nodes may communicate over slow TCP sockets");
    }
  }
}

void assume_sites_machine(ExecutionEnvironment& execution, const Request& request) {
  const int cpus = compute_node(request).usable_cpus;
  execution.is_other_machine = true;
  execution.share = 1;
  std::vector<int>& allowed = execution.lease_request.allowed_cpus;
  allowed.resize(static_cast<std::size_t>(cpus));
  std::iota(allowed.begin(), allowed.end(), 0);
  if (request.all_gpus) {
    execution.notes.push_back(
        fmt::format("the plan assumes {}; on a machine of {} the run takes all its GPUs",
                    count_of(request.gpus.value_or(0), "GPU"), request.site.name));
  }
  if (request.cpus) return;
  execution.notes.push_back(
      fmt::format("the plan assumes {} on a machine of {}; there the run gets its GPUs' share of the CPUs",
                  count_of(cpus, "CPU"), request.site.name));
}

// A value that the user has exported wins, although containers get no other variable that way.
void choose_gpu_variables(ExecutionEnvironment& execution, const Environment& environment) {
  if (execution.lease_request.candidates.empty()) return;
  execution.gpu_variables = host::variables_for(execution.lease_request.candidates.front());
  for (auto& [name, value] : execution.gpu_variables) {
    if (environment.contains(name)) value = environment.at(name);
  }
}

}  // namespace

void use_variant(ExecutionEnvironment& execution, catalog::Image image, const catalog::Catalog& catalog) {
  if (const auto& gpus = execution.lease_request.candidates; !gpus.empty()) {
    catalog::build_for(image, gpus.front().gfx);
  }
  execution.image = store::resolve_image(catalog, image);
  if (runtimes::ImageStore* store = execution.runtime->images()) {
    if (store::is_from_catalog(execution.image)) store->allow_own_store();
    store::borrow_if_lent(*store, execution.image.front(), execution.stores);
  }
  locate_file(execution);
}

store::StorePaths stores_of(const Request& request, const Environment& environment) {
  return stores_in(request.storage.store, data_folder(request, environment), request);
}

store::StorePaths stores_in(const fs::path& shared, const fs::path& own, const Request& request) {
  const bool is_instructors =
      !shared.empty() && shared == request.storage.class_store && request.enrolment.course.empty();
  return {shared, is_instructors ? shared / host::user_name(::geteuid()) : own, request.storage.trusted};
}

host::Machine machine_for(const Request& request, const ExecutionEnvironment& execution) {
  if (execution.is_remote || execution.is_other_machine) return compute_node(request);
  host::Machine machine = host::machine_at(execution.lease_request.root);
  if (execution.allocation && execution.allocation->cpus > 0) {
    machine.usable_cpus =
        std::min({machine.usable_cpus, execution.allocation->cpus,
                  request.cpus.value_or(execution.allocation->requested_cpus.value_or(machine.cpus))});
  }
  return machine;
}

bool is_only_on_nodes(const ExecutionEnvironment& execution) {
  const runtimes::RuntimeKind& kind = execution.runtime->kind();
  return execution.is_remote && kind.has_containers && !kind.needs_slurm &&
         !runtimes::is_installed_runtime(kind.name, execution.environment);
}

Environment with_scratch(Environment environment, const Request& request) {
  const std::string& folder = request.site.cluster.scratch;
  if (!folder.empty() && host::allocation_of(environment).value_or(host::Allocation{}).on_node) {
    environment.emplace(host::scratch_variable, replace_all(folder, "$USER", host::user_name(::geteuid())));
  }
  return environment;
}

ExecutionEnvironment choose_execution_environment(const Request& request, const World& world,
                                                  ExecutionNeeds needs) {
  const Environment environment = with_scratch(world.environment, request);
  const fs::path root = host::system_root(world.environment);
  ExecutionEnvironment execution{
      .environment = environment,
      .runtime = runtimes::make_runtime(request.runtime, environment),
      .stores = stores_of(request, world.environment),
      .is_remote = is_remote(request, world.environment),
      .lease_request = {.folder = host::lease_folder(world.environment, request.site.leases),
                        .root = root,
                        .gpus = request.gpus.value_or(0),
                        .allow_busy = request.allow_busy_gpus,
                        .allowed_cpus = host::allowed_cpus_at(root),
                        .cpus = request.cpus.value_or(0)}};
  if (execution.is_remote) {
    require_possible(request);
    execution.problems = submission_problems(request, world.environment);
    execution.notes = request.site.findings.notes;
    for (const Problem& doubt : request.site.findings.warnings) {
      execution.warnings.push_back(doubt.message + "; " + doubt.hint);
    }
  }
  GpuOffer offer;
  if (request.gpus > 0) {
    offer = execution.is_remote || needs.gpus_elsewhere
                ? site_gpus(request)
                : offer_gpus(request, *execution.runtime, world.environment);
  }
  append(execution.warnings, offer.warnings);
  if (offer.on_machine > execution.lease_request.gpus) {
    execution.share = 1.0 * execution.lease_request.gpus / offer.on_machine;
  }
  if (offer.problem) execution.problems.push_back(*offer.problem);
  if (!offer.kinds.empty()) execution.lease_request.candidates = offer.kinds.front();

  if (offer.are_stand_ins) assume_sites_machine(execution, request);

  keep_to_allocation(execution, request, world.environment);
  if (!runtimes::uses_images(*execution.runtime)) {
    choose_setup(execution, request);
  } else if (needs.has_image) {
    choose_image(execution, request, offer.kinds, world.catalog);
  }
  choose_gpu_variables(execution, world.environment);
  check_storage_and_cpus(execution, request);
  check_secrets(execution, request);
  if (is_only_on_nodes(execution)) {
    execution.warnings.push_back(request.runtime +
                                 " is not on this machine, so the jobs fail unless the nodes have it");
  }
  return execution;
}

int cpus_for(const ExecutionEnvironment& execution, const host::Machine& machine) {
  if (execution.lease_request.cpus > 0) return execution.lease_request.cpus;
  return std::max(1, static_cast<int>(std::lround(machine.usable_cpus * execution.share)));
}

void complete_launch(runtimes::Launch& launch, const ExecutionEnvironment& execution,
                     const host::Grant& grant) {
  if (!execution.image.empty()) launch.image = execution.image.front().reference;
  if (!execution.image_file.empty()) launch.image = execution.image_file;
  if (Strings& argv = launch.command.argv; !argv.empty()) argv[0] = program_path(execution, argv[0]);
  launch.setup = execution.setup;
  if (!grant.gpus.empty()) {
    launch.command.env.insert(execution.gpu_variables.begin(), execution.gpu_variables.end());
  }
  // On one node molrun chooses among all the job's GPUs. On several, Slurm chooses on each.
  if (const auto& allocation = execution.allocation; allocation && allocation->gpus > 0) {
    const int granted = static_cast<int>(grant.gpus.size());
    launch.spread.srun =
        host::srun_with_gpus(granted == 0 || launch.spread.nodes > 1 ? granted : allocation->gpus);
  }
  launch.secrets = execution.secrets;
  for (const std::string& name : launch.secrets) launch.command.env.erase(name);
  launch.root = execution.lease_request.root;
  launch.gpus = grant.gpus;
  launch.cpus = grant.cpus;
  // They have had their say in the choice of the candidates.
  for (const std::string& name : host::visibility_variables()) launch.command.env.erase(name);
}

}  // namespace molrun::plan
