#include "analysis/trajectory/rdf.hpp"

#include <fmt/core.h>

#include <numbers>

#include "analysis/kernels/pair_search.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

double sphere(double radius) { return 4 * std::numbers::pi / 3 * std::pow(std::max(0.0, radius), 3); }

double pairs_of(const RdfJob& job) { return static_cast<double>(job.centres.size() * job.atoms.size()); }

}  // namespace

Rdf::Rdf(RdfJob job, std::size_t frames, const Box& first, const Box& tightest, Backend& backend)
    : job_(std::move(job)) {
  const float least_limit = longest_cutoff(tightest);
  if (least_limit <= 0) {
    fail(Fault::usage, "an RDF needs a box that is periodic in all directions, and these frames have none",
         "leave out --rdf");
  }
  if (job_.rmax == 0) job_.rmax = std::min(0.99F * longest_cutoff(first), least_limit);
  if (job_.rmax > least_limit) {
    fail(Fault::usage,
         fmt::format("--rmax {:g} is beyond half the box, where atoms would count twice", job_.rmax),
         fmt::format("give at most {:.3f} nm", std::floor(1000 * least_limit) / 1000));
  }
  const double half_bins = std::round(2.0 * job_.rmax / job_.bin);
  if (half_bins < 4 || half_bins > 2e6) {
    fail(Fault::usage, fmt::format("--bin {:g} does not suit a range of {:g} nm", job_.bin, job_.rmax),
         "choose it so that there are from 2 to a million bins");
  }
  counts_.resize((static_cast<std::size_t>(half_bins) + 1) / 2 + 1);
  // The cells that are searched fill about twice the sphere.
  const double share =
      std::min(1.0, 2 * sphere(job_.rmax) / volume(first)) / (job_.atoms == job_.centres ? 2 : 1);
  kernels_ = &backend.for_distances(static_cast<double>(frames) * pairs_of(job_) * share);
}

void Rdf::add(std::span<const Vec3> positions, const Box& box) {
  std::vector<Vec3> centres;
  std::vector<Vec3> atoms;
  gather(positions, job_.centres, centres);
  if (job_.atoms != job_.centres) gather(positions, job_.atoms, atoms);
  const PairSearch search =
      atoms.empty() ? search_within(centres, job_.rmax, box) : search_between(centres, atoms, job_.rmax, box);
  kernels_->count_distances(search, job_.bin, counts_);
  inverse_volumes_ += 1 / volume(box);
}

void Rdf::absorb(Rdf& other) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += std::exchange(other.counts_[i], 0);
  inverse_volumes_ += std::exchange(other.inverse_volumes_, 0);
}

std::vector<double> Rdf::values() const {
  std::vector<double> values(counts_.size() - 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto middle = static_cast<double>(i);
    const double shell = sphere((middle + 0.5) * job_.bin) - sphere((middle - 0.5) * job_.bin);
    values[i] = static_cast<double>(counts_[i]) / (shell * pairs_of(job_) * inverse_volumes_);
  }
  return values;
}

}  // namespace molrun
