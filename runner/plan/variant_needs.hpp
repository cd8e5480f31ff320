// What decides among the variants of an image that fit a run's hardware equally well.
#pragma once

#include "catalog/catalog.hpp"
#include "plan/request.hpp"

namespace molrun::plan {

// A run on several nodes counts as one that calls this program.
inline constexpr const char* mpi_launcher = "mpirun";

// The text of all that the recipe's own steps may start, at any point of the request's sweep. So all points
// get the same variant, and their figures can be compared.
Strings commands_of(const Request& request, const catalog::Recipe& recipe);

// The variants that the catalog prefers for the images of the request and its sweep, as NAME@VARIANT.
Strings preferred_variants(const Request& request, const catalog::Recipe& recipe,
                           const catalog::Catalog& catalog);

// The first of an image's `lacks` that the commands name, or else nothing.
std::string missing_program(const catalog::Image& image, const Strings& commands);

}  // namespace molrun::plan
