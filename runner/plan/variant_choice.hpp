// Which variant of an image fits a GPU.
#pragma once

#include <optional>
#include <vector>

#include "catalog/image.hpp"
#include "host/gpus.hpp"
#include "support/error.hpp"

namespace molrun::plan {

// What a variant of an image has to fit.
struct VariantRequest {
  std::optional<host::Gpu> gpu;      // none for the CPU
  std::string rocm;                  // the version that the variant must have
  std::string host_rocm;             // the driver is likely to be of this version
  bool is_named = false;             // the user chose the variant, and may know better
  std::optional<Strings> preferred;  // these two as in Request; without the first, the images' own say counts
  Strings commands;
};

// The variant that was chosen, and what to tell the user about it.
struct VariantChoice {
  catalog::Image image;  // with a problem, only something to show in a plan
  std::string reason;
  std::string warning;
  std::optional<Problem> problem;
};

VariantChoice choose_variant(const std::vector<catalog::Image>& variants, const VariantRequest& wanted);

}  // namespace molrun::plan
