#include "helpers/machines.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "helpers/scratch.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace molrun {

fs::path add_gpu(const fs::path& root, int index, GpuModel model) {
  const fs::path node = root / fmt::format("sys/class/kfd/kfd/topology/nodes/{}", index);
  write_file(node / "properties",
             fmt::format(
                 "simd_count 480\ngfx_target_version {}\ndevice_id {}\ndrm_render_minor {}\nlocation_id {}\n",
                 model.target, model.device_id, 128 + index, 256 * (index + 1)));
  write_file(node / "gpu_id", std::to_string(index));
  fs::path card = root / fmt::format("sys/class/drm/card{}/device", index);
  write_file(card / "uevent", fmt::format("DRIVER=amdgpu\nPCI_SLOT_NAME=0000:{:02x}:00.0\n", index + 1));
  return card;
}

void add_nvidia_gpu(const fs::path& root, int index) {
  write_file(root / fmt::format("proc/driver/nvidia/gpus/0000:8{}:00.0/information", index),
             fmt::format("Model: \t\t NVIDIA A100\nGPU UUID: \t GPU-a{}\n", index));
}

void unpack_capture(const std::string& name, const fs::path& root) {
  make_folders(root);
  const Output tar =
      capture({{"tar", "-xzf", sample("gpus/" + name + ".tar.gz"), "-C", root, "--no-overwrite-dir"}});
  if (tar.exit_code != 0) fail(Fault::work, tar.err);
}

void add_devices(const fs::path& root, int count, unsigned group) {
  make_folders(root / "dev/dri");
  for (int index = -1; index < count; ++index) {
    const fs::path file = root / (index < 0 ? "dev/kfd" : fmt::format("dev/dri/renderD{}", 128 + index));
    if (::geteuid() != 0) {
      write_link(file, "/dev/null");
    } else if (::mknod(file.c_str(), S_IFCHR, makedev(1, 3)) != 0 || ::chown(file.c_str(), 0, group) != 0 ||
               ::chmod(file.c_str(), group == 0 ? 0666 : 0660) != 0) {
      fail_on_file("create", file, errno);
    }
  }
}

}  // namespace molrun
