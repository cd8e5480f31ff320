// Which variant of an image fits a GPU.
#pragma once

#include <optional>
#include <vector>

#include "catalog/image.hpp"
#include "host/gpus.hpp"
#include "support/error.hpp"

namespace molrun::plan {

// The criteria for choosing among the variants (builds) of a container image: the GPU, the ROCm version, and
// the programs that the run calls.
struct VariantRequest {
  std::optional<host::Gpu> gpu;      // none for the CPU
  std::string rocm;                  // the version that the variant must have
  std::string host_rocm;             // the driver is likely to be of this version
  bool is_named = false;             // the user chose the variant, and may know better
  std::optional<Strings> preferred;  // see Request::preferred_variants; if unset, Image::is_preferred counts
  Strings commands;
};

// The variant (build) of a container image that was chosen for a run, with the reason and any warning.
struct VariantChoice {
  catalog::Image image;  // with a problem, only something to show in a plan
  std::string reason;
  std::string warning;
  std::optional<Problem> problem;
};

VariantChoice choose_variant(const std::vector<catalog::Image>& variants, const VariantRequest& wanted);

// The full names of the other variants that fit, the best first.
Strings variants_after(const catalog::Image& chosen, std::vector<catalog::Image> variants,
                       const VariantRequest& wanted);

}  // namespace molrun::plan
