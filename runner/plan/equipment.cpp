#include "plan/equipment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "host/gpu_models.hpp"
#include "host/processes.hpp"
#include "host/rocm.hpp"
#include "host/sysfs.hpp"
#include "host/visibility.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/gpu_offer.hpp"
#include "plan/variant_choice.hpp"
#include "runtimes/host_setup.hpp"
#include "store/image_files.hpp"
#include "store/python.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

// Where the image has the program, if its entry says; or else the name itself.
std::string program_path(const Equipment& equipment, const std::string& name) {
  const bool is_known = !equipment.image.empty() && equipment.image.front().image.programs.contains(name);
  return is_known ? equipment.image.front().image.programs.at(name) : name;
}

std::string installed_rocm(const fs::path& root, const std::string& version, const std::string& otherwise) {
  const auto install = pick_rocm(find_rocm(root), version);
  return install ? install->version : otherwise;
}

void choose_setup(Equipment& equipment, const Request& request) {
  HostSetup& setup = equipment.setup;
  const std::string software = split(request.image, '@').front();
  if (request.environments.contains(software)) setup = request.environments.at(software);
  if (!setup.uv.packages.empty()) setup.venv = venv_for(software, setup.uv, equipment.depot.own);
  if (!request.venv.empty()) setup = {.venv = request.venv};
  if (!request.rocm.empty()) setup.rocm = request.rocm;
  if (const std::string text = describe(setup); !text.empty()) {
    equipment.notes.push_back("steps run with " + text);
  }

  if (!is_made(setup)) {
    equipment.notes.push_back("uv first makes that environment, with " + join(setup.uv.packages, " "));
  }

  // Only a warning, since a module or a Python package may bring a ROCm of its own.
  const std::string rocm = installed_rocm(equipment.wish.root, setup.rocm, "");
  if (const auto& gpus = equipment.wish.candidates; !gpus.empty() && !supports_rocm(gpus.front(), rocm)) {
    equipment.warnings.push_back(fmt::format("{} takes {}, not {}; --rocm chooses another version",
                                             describe(gpus.front()), describe_rocm_range(gpus.front()),
                                             rocm));
  }
}

void locate_file(Equipment& equipment, const std::string& runtime) {
  const StoredImage& image = equipment.image.front();
  const std::string extension = equipment.runtime->image_extension();
  if (!extension.empty()) equipment.image_file = image_file(image, extension, equipment.depot);
  const fs::path& file = image.image.file;
  if (file.empty()) return;
  if (extension == ".sif" && file.extension() == ".sqsh") {
    equipment.warnings.push_back("Apptainer does not set the variables of " + file.string() +
                                 ", such as its PATH");
  } else if (file.extension() != extension) {
    fail(Fault::usage, runtime + " cannot start " + file.string(),
         file.extension() == ".sif" ? "add --runtime apptainer" : "add --runtime enroot or pyxis");
  }
  if (!is_present(file)) {
    equipment.problems.push_back({file.string() + " is not on this machine", "check the spelling"});
  }
}

// Of several kinds of GPU, the first for which a variant is sure to fit.
void choose_image(Equipment& equipment, const Request& request, const std::vector<GpuKind>& kinds,
                  const Catalog& catalog) {
  if (request.image.empty()) {
    fail(Fault::usage, "there is no image to run in",
         "add image: to the recipe, or give --image; or run without a container: --runtime host");
  }
  const std::string& name =
      request.images.contains(request.image) ? request.images.at(request.image) : request.image;
  if (name != request.image) {
    equipment.notes.push_back(fmt::format("a setting replaces image {} with {}", request.image, name));
  }
  const std::vector<Image> variants = catalog.variants(name);
  VariantWish wish{.rocm = request.rocm,
                   .is_named = contains(name, "@"),
                   .preferred = request.preferred_variants,
                   .commands = request.commands};
  VariantChoice choice = choose_variant(variants, wish);
  if (!kinds.empty()) wish.host_rocm = installed_rocm(equipment.wish.root, "", request.site_rocm);
  const auto doubts = [](const VariantChoice& other) {
    return std::pair(other.problem.has_value(), !other.warning.empty());
  };
  for (const GpuKind& kind : kinds) {
    wish.gpu = kind.front();
    const VariantChoice next = choose_variant(variants, wish);
    if (&kind != &kinds.front() && doubts(next) >= doubts(choice)) continue;
    choice = next;
    equipment.wish.candidates = kind;
  }

  if (!kinds.empty()) build_for(choice.image, equipment.wish.candidates.front().gfx);
  equipment.image = resolve_image(catalog, choice.image);
  if (ImageStore* store = equipment.runtime->images()) {
    if (is_from_catalog(equipment.image)) store->allow_own_store();
    borrow_if_lent(*store, equipment.image.front(), equipment.depot);
  }
  locate_file(equipment, request.runtime);
  if (equipment.is_remote && kinds.empty() && request.gpus > 0) {
    equipment.image_is_settled = variants.size() == 1 && choice.image.containerfile.empty();
    if (!equipment.image_is_settled) {
      equipment.notes.emplace_back(
          "Slurm does not tell the GPU's model, so the job chooses and gets the image; 'gpu' in a site's "
          "profile settles it sooner");
    }
  }
  const bool lacks_gpus = kinds.empty() && request.gpus > 0;  // so the choice says nothing
  if (!choice.reason.empty() && !lacks_gpus) equipment.notes.push_back(choice.reason);
  if (!choice.warning.empty()) equipment.warnings.push_back(choice.warning);
  if (!choice.image.caveat.empty() && !choice.problem && !lacks_gpus) {
    equipment.warnings.push_back("image " + full_name(choice.image) + " " + choice.image.caveat);
  }
  if (choice.problem) equipment.problems.push_back(equipment.unpreparable.emplace(*choice.problem));
}

void check_storage_and_cpus(Equipment& equipment, const Request& request) {
  for (const Mount& bind : request.binds) {
    if (is_present(bind.source) || bind.source == cache_folder(request)) continue;
    equipment.problems.push_back({"cannot bind " + bind.source.string() + ": it is not on this machine",
                                  "mount that storage, or choose another --site"});
  }
  if (!request.storage.empty() && !is_present(request.storage)) {
    equipment.problems.push_back(
        {"runs and caches are to go in " + request.storage.string() + ", which is not on this machine",
         "name a folder of yours under 'storage' in your configuration"});
    equipment.unpreparable = equipment.problems.back();
  }
  if (!request.cpus || equipment.is_remote || equipment.allocation) return;
  if (const int usable = read_machine().usable_cpus; *request.cpus > usable) {
    equipment.problems.push_back({fmt::format("--cpus {}: only {} can be used here", *request.cpus, usable),
                                  "ask for fewer, or leave the option out to use them all"});
  }
}

void require_within_limits(const Request& request) {
  const Enrolment& rules = request.enrolment;
  if (rules.most_gpus && request.gpus.value_or(0) * request.nodes.value_or(1) > rules.most_gpus) {
    fail(Fault::usage, rules.course + " allows each student " + count_of(*rules.most_gpus, "GPU"),
         "ask for no more with --gpus");
  }
  if (rules.most_minutes > 0 && request.scheduler == "slurm" &&
      minutes_of(request.slurm).value_or(INT_MAX) > rules.most_minutes) {
    fail(Fault::usage, rules.course + " allows a job " + count_of(rules.most_minutes, "minute"),
         "leave out --time");
  }
}

// They may have been put there since the world was made.
void check_secrets(Equipment& equipment, const Request& request) {
  equipment.secrets = request.secrets;
  for (const std::string& name : request.secrets) {
    if (own_environment().contains(name)) continue;
    equipment.problems.push_back({"the run needs the variable " + name + ", whose value is not recorded",
                                  "set it first: export " + name + "=..."});
  }
}

// Slurm has set the GPUs aside and binds the CPUs, so leases only keep the job's own steps apart.
void keep_to_allocation(Equipment& equipment, const Request& request, const Environment& environment) {
  equipment.allocation = allocation_of(environment);
  if (!equipment.allocation && !equipment.is_remote) return;
  equipment.share = 1;
  equipment.wish.allow_busy = true;
  equipment.wish.cpus = 0;
  if (!equipment.allocation) return;
  const Pattern of_fabric("^(FI|NCCL|OMPI_MCA|RCCL|UCX)_", Pattern::Use::match);
  for (const auto& [name, value] : environment) {
    if (of_fabric.matches(name)) equipment.fabric[name] = value;
  }
  const std::string job = equipment.allocation->job + "-" + variable(environment, "SLURMD_NODENAME");
  equipment.wish.folder = fmt::format("/tmp/molrun-leases-{}-{}", ::geteuid(), job);
  for (const std::string& device : request.nodes > 1 ? request.cluster.interconnect.devices : Strings{}) {
    if (!is_present(device)) {
      equipment.warnings.push_back(device + " is not on this node, so the nodes may talk over slow sockets");
    }
  }
}

}  // namespace

Depot depot_of(const Request& request, const Environment& environment) {
  return depot_in(request.store, data_folder(request, environment), request);
}

Depot depot_in(const fs::path& shared, const fs::path& own, const Request& request) {
  const bool is_instructors =
      !shared.empty() && shared == request.class_store && request.enrolment.course.empty();
  return {shared, is_instructors ? shared / user_name(::geteuid()) : own, request.trusted};
}

Machine machine_for(const Request& request, const Equipment& equipment) {
  if (equipment.is_remote) return compute_node(request);
  Machine machine = read_machine();
  if (equipment.allocation && equipment.allocation->cpus > 0) {
    machine.usable_cpus =
        std::min({machine.usable_cpus, equipment.allocation->cpus, request.cpus.value_or(machine.cpus)});
  }
  return machine;
}

Equipment choose_equipment(const Request& request, const World& world, bool gpus_elsewhere) {
  Equipment equipment{.runtime = make_runtime(request.runtime, world.environment),
                      .depot = depot_of(request, world.environment),
                      .is_remote = is_remote(request, world.environment),
                      .wish = {.folder = lease_folder(world.environment, request.leases),
                               .root = system_root(world.environment),
                               .gpus = request.gpus.value_or(0),
                               .allow_busy = request.allow_busy_gpus,
                               .allowed_cpus = allowed_cpus(),
                               .cpus = request.cpus.value_or(0)}};
  require_within_limits(request);
  if (equipment.is_remote) {
    require_possible(request);
    equipment.problems = submission_problems(request, world.environment);
  }
  GpuOffer offer;
  if (request.gpus > 0) {
    offer = equipment.is_remote || gpus_elsewhere
                ? site_gpus(request)
                : offer_gpus(request, *equipment.runtime, world.environment);
  }
  equipment.warnings = offer.warnings;
  if (offer.on_machine > equipment.wish.gpus) equipment.share = 1.0 * equipment.wish.gpus / offer.on_machine;
  if (offer.problem) equipment.problems.push_back(*offer.problem);
  if (!offer.kinds.empty()) equipment.wish.candidates = offer.kinds.front();

  keep_to_allocation(equipment, request, world.environment);
  if (!uses_images(*equipment.runtime)) {
    choose_setup(equipment, request);
  } else {
    choose_image(equipment, request, offer.kinds, world.catalog);
  }
  check_storage_and_cpus(equipment, request);
  check_secrets(equipment, request);
  return equipment;
}

int cpus_for(const Equipment& equipment, const Machine& machine) {
  if (equipment.wish.cpus > 0) return equipment.wish.cpus;
  return std::max(1, static_cast<int>(std::lround(machine.usable_cpus * equipment.share)));
}

void equip(Launch& launch, const Equipment& equipment, const Grant& grant) {
  if (!equipment.image.empty()) launch.image = equipment.image.front().reference;
  if (!equipment.image_file.empty()) launch.image = equipment.image_file;
  if (Strings& argv = launch.command.argv; !argv.empty()) argv[0] = program_path(equipment, argv[0]);
  launch.setup = equipment.setup;
  launch.secrets = equipment.secrets;
  for (const std::string& name : launch.secrets) launch.command.env.erase(name);
  launch.root = equipment.wish.root;
  launch.gpus = grant.gpus;
  launch.cpus = grant.cpus;
  // They have had their say in the choice of the candidates.
  for (const std::string& name : visibility_variables()) launch.command.env.erase(name);
}

}  // namespace molrun
