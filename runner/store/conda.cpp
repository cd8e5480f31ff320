#include "store/conda.hpp"

#include <sys/utsname.h>

#include "store/image_download.hpp"
#include "support/error.hpp"
#include "support/places.hpp"

namespace molrun::store {

void install_conda_packages(const StoredImage& stored, const fs::path& folder, const Environment& environment,
                            ToolRunner& tools, int lock) {
  const catalog::Image& image = stored.image;
  if (!stored.download.empty()) {
    if (tools.run("copying the packages",
                  {{"cp", "-RP", "--preserve=mode,timestamps", downloaded_packages(stored), folder}}) == 0) {
      return;
    }
    tools.fail_to("copy the packages of image " + image.name, "point MOLRUN_SCRATCH at a larger local disk");
  }
  const fs::path own = own_library("micromamba");
  if (!is_present(own) && !has_program(environment, "micromamba")) {
    fail(Fault::machine,
         "image " + image.name +
             " is made of conda-forge's packages, and this molrun was built without micromamba",
         "install molrun from a package or with ./dev install, or put micromamba on PATH");
  }
  // With a root of its own, micromamba leaves no package cache in the user's home folder.
  const WorkFolder root(folder.parent_path());
  Command install{{is_present(own) ? own.string() : "micromamba", "create", "--yes", "--always-copy",
                   "--override-channels", "--channel", "conda-forge", "--root-prefix", root.path(),
                   "--prefix", folder, "--relocate-prefix", conda_prefix}};
  append(install.argv, image.conda);
  // The image may run on a node with an older processor than this machine's.
  utsname system{};
  ::uname(&system);
  install.env["CONDA_OVERRIDE_ARCHSPEC"] = system.machine;
  install.env["MAMBA_REGISTER_ENVS"] = "false";
  if (tools.run("installing " + join(image.conda, " "), install, {.lock = lock}) == 0) return;
  tools.fail_to("get the packages of image " + catalog::full_name(image),
                "this machine has to reach conda-forge, or a mirror named in ~/.condarc; otherwise choose "
                "another image with --image, from those of: molrun show image " +
                    image.name);
}

}  // namespace molrun::store
