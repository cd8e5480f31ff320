// Images that a site has, but names only in the scripts that it hands out.
#include <fmt/core.h>
#include <unistd.h>

#include "doctor/doctor.hpp"
#include "doctor/script_images.hpp"
#include "support/places.hpp"

namespace molrun::doctor {
namespace {

constexpr std::size_t longest_script = std::size_t{1} << 20U;

CheckResult offer_image(const std::string& name, const std::string& pattern, const fs::path& config) {
  const auto setting = [&](const std::string& image) {
    return fmt::format("{} {}: {}images: {{{}: \"{}\"}}",
                       is_present(config) ? "add to" : "write these two lines in", config.string(),
                       is_present(config) ? "" : "\n    format: 1\n    ", name, image);
  };
  for (const fs::path& file : matching_paths(pattern)) {
    if (::access(file.c_str(), R_OK) != 0 || !fs::is_regular_file(file)) continue;
    const Strings images = images_run_by(read_head(file, longest_script));
    if (images.empty()) continue;
    return {"image",
            Health::warning,
            {fmt::format("no setting names the image for {}; {} runs {}", name, file.string(),
                         join(images, " or ")),
             setting(images.front())}};
  }
  return {"image",
          Health::warning,
          {fmt::format("no setting names the image for {}, and none can be read from {}", name, pattern),
           "ask the site's administrators for its reference, and " + setting("REFERENCE")}};
}

}  // namespace

void check_site_images(const DoctorContext& context, CheckResults& findings) {
  const auto& images = context.request.site.images;
  for (const auto& [name, pattern] : context.site.image_scripts) {
    findings.push_back(images.contains(name)
                           ? CheckResult{"image", Health::ok, {name + " is " + images.at(name)}}
                           : offer_image(name, pattern, config_file(context.world.environment)));
  }
}

}  // namespace molrun::doctor
