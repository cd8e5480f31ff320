#include "plan/equipment.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/gpu_models.hpp"
#include "host/rocm.hpp"
#include "host/sysfs.hpp"
#include "host/visibility.hpp"
#include "plan/gpu_offer.hpp"
#include "plan/variant_choice.hpp"
#include "runtimes/host_setup.hpp"

namespace molrun {
namespace {

std::string installed_rocm(const fs::path& root, const std::string& version, const std::string& otherwise) {
  const auto install = pick_rocm(find_rocm(root), version);
  return install ? install->version : otherwise;
}

void choose_setup(Equipment& equipment, const Request& request) {
  HostSetup& setup = equipment.setup;
  const std::string software = split(request.image, '@').front();
  if (request.environments.contains(software)) setup = request.environments.at(software);
  if (!request.venv.empty()) setup = {.venv = request.venv};
  if (!request.rocm.empty()) setup.rocm = request.rocm;
  if (const std::string text = describe(setup); !text.empty()) {
    equipment.notes.push_back("steps run with " + text);
  }

  // Only a warning, since a module or a Python package may bring a ROCm of its own.
  const std::string rocm = installed_rocm(equipment.wish.root, setup.rocm, "");
  if (const auto& gpus = equipment.wish.candidates; !gpus.empty() && !supports_rocm(gpus.front(), rocm)) {
    equipment.warnings.push_back(fmt::format("{} takes {}, not {}; --rocm chooses another version",
                                             describe(gpus.front()), describe_rocm_range(gpus.front()),
                                             rocm));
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
  VariantWish wish{.rocm = request.rocm, .is_named = contains(name, "@")};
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

  equipment.image = resolve_image(catalog, choice.image);
  if (is_from_catalog(equipment.image)) equipment.runtime->images()->allow_own_store();
  const bool lacks_gpus = kinds.empty() && request.gpus > 0;  // so the choice says nothing
  if (!choice.reason.empty() && !lacks_gpus) equipment.notes.push_back(choice.reason);
  if (!choice.warning.empty()) equipment.warnings.push_back(choice.warning);
  if (choice.problem) equipment.problems.push_back(*choice.problem);
}

void check_storage_and_cpus(Equipment& equipment, const Request& request) {
  for (const Mount& bind : request.binds) {
    if (is_present(bind.source)) continue;
    equipment.problems.push_back({"cannot bind " + bind.source.string() + ": it is not on this machine",
                                  "mount that storage, or choose another --site"});
  }
  if (!request.cpus) return;
  if (const int usable = read_machine().usable_cpus; *request.cpus > usable) {
    equipment.problems.push_back({fmt::format("--cpus {}: only {} can be used here", *request.cpus, usable),
                                  "ask for fewer, or leave the option out to use them all"});
  }
}

}  // namespace

Equipment choose_equipment(const Request& request, const World& world) {
  Equipment equipment{.runtime = make_runtime(request.runtime, world.environment),
                      .wish = {.folder = lease_folder(world.environment, request.leases),
                               .root = system_root(world.environment),
                               .gpus = request.gpus.value_or(0),
                               .allow_busy = request.allow_busy_gpus,
                               .allowed_cpus = allowed_cpus(),
                               .cpus = request.cpus.value_or(0)}};
  const GpuOffer offer =
      request.gpus > 0 ? offer_gpus(request, *equipment.runtime, world.environment) : GpuOffer{};
  equipment.warnings = offer.warnings;
  if (offer.on_machine > equipment.wish.gpus) equipment.share = 1.0 * equipment.wish.gpus / offer.on_machine;
  if (offer.problem) equipment.problems.push_back(*offer.problem);
  if (!offer.kinds.empty()) equipment.wish.candidates = offer.kinds.front();

  if (equipment.runtime->images() == nullptr) {
    choose_setup(equipment, request);
  } else {
    choose_image(equipment, request, offer.kinds, world.catalog);
  }
  check_storage_and_cpus(equipment, request);
  return equipment;
}

int cpus_for(const Equipment& equipment, const Machine& machine) {
  if (equipment.wish.cpus > 0) return equipment.wish.cpus;
  return std::max(1, static_cast<int>(std::lround(machine.usable_cpus * equipment.share)));
}

void equip(Launch& launch, const Equipment& equipment, const Grant& grant) {
  if (!equipment.image.empty()) launch.image = equipment.image.front().reference;
  launch.setup = equipment.setup;
  launch.root = equipment.wish.root;
  launch.gpus = grant.gpus;
  launch.cpus = grant.cpus;
  // They have had their say in the choice of the candidates.
  for (const std::string& name : visibility_variables()) launch.command.env.erase(name);
}

}  // namespace molrun
