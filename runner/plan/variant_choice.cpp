#include "plan/variant_choice.hpp"

#include <fmt/core.h>

#include "host/gpu_models.hpp"
#include "plan/variant_needs.hpp"
#include "support/version.hpp"

namespace molrun::plan {
namespace {

// The worst first.
enum class Fit { none, undeclared, unconfirmed, confirmed };

std::string target_of(const host::Gpu& gpu) {
  return gpu.vendor == host::Vendor::nvidia ? catalog::nvidia_target : gpu.gfx;
}

// Software for a GPU also runs without one, but is many times larger.
Fit fit_of(const catalog::Image& image, const std::optional<host::Gpu>& gpu) {
  if (!gpu) return is_one_of(catalog::cpu_target, image.targets) ? Fit::confirmed : Fit::undeclared;
  if (!image.rocm.empty() && (gpu->vendor != host::Vendor::amd || !host::supports_rocm(*gpu, image.rocm))) {
    return Fit::none;
  }
  if (is_one_of(target_of(*gpu), image.targets)) return Fit::confirmed;
  if (is_one_of(target_of(*gpu), image.unconfirmed)) return Fit::unconfirmed;
  return image.targets.empty() && image.unconfirmed.empty() ? Fit::undeclared : Fit::none;
}

bool has_rocm(const catalog::Image& image, const std::string& version) {
  const bool is_undeclared = image.rocm.empty() && image.targets.empty();
  return version.empty() || is_undeclared || agree(parse_version(image.rocm), parse_version(version));
}

bool matches_driver(const catalog::Image& image, const VariantRequest& wanted) {
  return !image.rocm.empty() && !wanted.host_rocm.empty() &&
         has_rocm(image, split(wanted.host_rocm, '.').front());
}

bool is_preferred(const catalog::Image& image, const VariantRequest& wanted) {
  return wanted.preferred ? is_one_of(catalog::full_name(image), *wanted.preferred) : image.is_preferred;
}

std::string reason_without_gpu(const catalog::Image& image, const std::vector<catalog::Image>& variants,
                               const VariantRequest& wanted) {
  if (image.variant.empty()) return "";
  std::string reason = "image " + catalog::full_name(image) + ", as the run has no GPU";
  for (const catalog::Image& other : variants) {
    const std::string missing = missing_program(other, wanted.commands);
    if (missing.empty() || !is_preferred(other, wanted)) continue;
    reason += fmt::format(", and {} has no {}", catalog::full_name(other),
                          missing == mpi_launcher ? "MPI" : missing);
  }
  return reason;
}

std::string needs_of(const host::Gpu& gpu) {
  const bool has_range = !gpu.oldest_rocm.empty() || !gpu.newest_rocm.empty();
  return describe(gpu) + (has_range ? ", which works with " + host::describe_rocm_range(gpu) : "");
}

std::string list_variants(const std::vector<catalog::Image>& variants) {
  Strings lines;
  for (const catalog::Image& image : variants) {
    Strings targets = image.targets;
    append(targets, image.unconfirmed);
    lines.push_back(fmt::format("{}: {}{}", catalog::full_name(image),
                                image.rocm.empty() ? "" : "ROCm " + image.rocm + ", ",
                                targets.empty() ? "no targets declared" : "for " + join(targets, " ")));
  }
  return join(lines, "\n");
}

Problem nothing_fits(const std::vector<catalog::Image>& variants, const VariantRequest& wanted) {
  Strings demands;
  if (!wanted.rocm.empty()) demands.push_back("has ROCm " + wanted.rocm);
  if (wanted.gpu) demands.push_back("fits " + needs_of(*wanted.gpu));
  return {fmt::format("no variant of image {} {}", variants.front().name, join(demands, " and ")),
          std::string(wanted.rocm.empty() ? "" : "leave out --rocm; ") +
              "name an image that does with --image, or under 'images' in the site's profile; or use a "
              "module or an environment with --runtime host",
          list_variants(variants)};
}

std::string reason_for(const catalog::Image& image, const host::Gpu& gpu, const VariantRequest& wanted) {
  const std::string rocm =
      image.rocm.empty()                        ? ""
      : !wanted.rocm.empty() || wanted.is_named ? "; its ROCm " + image.rocm + " was asked for"
      : matches_driver(image, wanted)
          ? fmt::format("; its ROCm {} goes with the machine's {}", image.rocm, wanted.host_rocm)
          : "; its ROCm " + image.rocm + " is the newest that fits";
  return fmt::format("image {} for {}{}", catalog::full_name(image), needs_of(gpu), rocm);
}

std::string warning_for(const catalog::Image& image, const host::Gpu& gpu) {
  const Fit fit = fit_of(image, gpu);
  if (fit == Fit::confirmed) return "";
  const char* verdict = fit == Fit::none          ? "is not made for"
                        : fit == Fit::unconfirmed ? "is unconfirmed for"
                                                  : "declares no targets, so it is unconfirmed for";
  return fmt::format("image {} {} {}", catalog::full_name(image), verdict, needs_of(gpu));
}

}  // namespace

VariantChoice choose_variant(const std::vector<catalog::Image>& variants, const VariantRequest& wanted) {
  const auto merit = [&](const catalog::Image& image) {
    return std::tuple(has_rocm(image, wanted.rocm), fit_of(image, wanted.gpu), matches_driver(image, wanted),
                      parse_version(image.rocm), missing_program(image, wanted.commands).empty(),
                      is_preferred(image, wanted));
  };
  const catalog::Image& best = *std::ranges::max_element(variants, {}, merit);
  if (!has_rocm(best, wanted.rocm) || (fit_of(best, wanted.gpu) == Fit::none && !wanted.is_named)) {
    return {.image = best, .problem = nothing_fits(variants, wanted)};
  }
  return {.image = best,
          .reason =
              wanted.gpu ? reason_for(best, *wanted.gpu, wanted) : reason_without_gpu(best, variants, wanted),
          .warning = wanted.gpu ? warning_for(best, *wanted.gpu) : ""};
}

Strings variants_after(const catalog::Image& chosen, std::vector<catalog::Image> variants,
                       const VariantRequest& wanted) {
  Strings names;
  for (std::string last = chosen.variant; variants.size() > 1;) {
    variants.erase(std::ranges::find(variants, last, &catalog::Image::variant));
    const VariantChoice next = choose_variant(variants, wanted);
    if (next.problem) break;
    names.push_back(catalog::full_name(next.image));
    last = next.image.variant;
  }
  return names;
}

}  // namespace molrun::plan
