#include "store/images.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

// Held until the file is closed, so it ends with its holder however that ends.
void take_lock(const File& lock, const std::string& image) {
  // Where the file system has no locks, the worst that happens is that an image is made twice.
  const auto is_taken = [&] {
    return ::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  };
  if (is_taken()) say("waiting for another molrun, which is getting image " + image);
  while (is_taken()) pause_or_stop(Milliseconds(200));
}

class Provider {
 public:
  Provider(ImageStore& store, const Environment& environment, Chores& chores)
      : store_(store),
        environment_(environment),
        chores_(chores),
        scratch_(user_places(environment).cache / "images") {}

  std::string provide(const ImageChain& chain) {
    const StoredImage& wanted = chain.front();
    auto id = store_.find(wanted.reference);
    if (!id) id = obtain(chain);
    store_.make_startable(wanted.reference);
    return *id;
  }

 private:
  std::string obtain(const ImageChain& chain) {
    const auto& [image, reference] = chain.front();
    if (const auto problem = why_unobtainable(image, environment_)) throw Error(Fault::machine, *problem);
    make_folders(scratch_);
    const ImageChain bases(chain.begin() + 1, chain.end());
    if (!bases.empty()) provide(bases);
    take_lock(lock_.emplace(scratch_file(reference, ".lock"), O_RDWR | O_CREAT), image.name);
    if (const auto id = store_.find(reference)) return *id;

    if (image.containerfile.empty()) {
      pull_or_bootstrap(image, reference);
    } else {
      build(image, reference, bases.empty() ? "" : bases.front().reference);
    }
    const auto id = store_.find(reference);
    if (!id) chores_.give_up("find image " + reference + " after getting it", "");
    return *id;
  }

  void build(const Image& image, const std::string& reference, const std::string& base) {
    say(fmt::format("building image {} from {}; this happens once", image.name,
                    image.containerfile.string()));

    std::optional<WorkFolder> context;
    const fs::path file =
        image.conda.empty() ? image.containerfile : add_packages(image, context.emplace(scratch_).path());
    Environment arguments = image.build_args;
    if (!base.empty()) arguments["BASE"] = base;
    if (!run("building " + image.name, store_.build(file, arguments, !is_offline(environment_), reference))) {
      chores_.give_up("build image " + image.name,
                      "a build needs the network for the packages that it installs");
    }
  }

  // Makes a context that has them, and returns its Containerfile. They are installed from the host, so that
  // its mirrors, proxies and certificates count.
  fs::path add_packages(const Image& image, const fs::path& context) {
    if (!has_program(environment_, "micromamba")) {
      fail(Fault::machine,
           "image " + image.name + " is made of conda-forge's packages, and micromamba is not on PATH",
           "install it, which needs no root; or name another image with --image");
    }
    fs::copy(image.containerfile.parent_path(), context, fs::copy_options::recursive);
    Command install{{"micromamba", "create", "--yes", "--always-copy", "--override-channels", "--channel",
                     "conda-forge", "--prefix", context / "conda", "--relocate-prefix", "/opt/conda"}};
    append(install.argv, image.conda);
    if (!run("installing " + join(image.conda, " "), install)) {
      chores_.give_up("get the packages of image " + image.name, "check that micromamba reaches conda-forge");
    }
    return context / image.containerfile.filename();
  }

  void pull_or_bootstrap(const Image& image, const std::string& reference) {
    const bool local = is_on_loopback(image.reference);
    if (is_offline(environment_) && !local) return bootstrap(image, reference, "MOLRUN_OFFLINE is set");
    say("pulling " + image.reference);
    if (run("pulling " + image.name, store_.pull(image.reference, local))) {
      if (reference != image.reference) {
        run("naming " + image.name, store_.command({"tag", image.reference, reference}));
      }
    } else if (!image.bootstrap.empty()) {
      bootstrap(image, reference, "no registry gave " + image.reference);
    } else {
      chores_.give_up("pull " + image.reference,
                      "check the name and the network; a private image needs a login");
    }
  }

  void bootstrap(const Image& image, const std::string& reference, const std::string& why) {
    if (!find_program("mmdebstrap", variable(environment_, "PATH"))) {
      fail(Fault::machine,
           fmt::format("{}, and without mmdebstrap image {} cannot be made here", why, image.name),
           "sudo apt install mmdebstrap debian-archive-keyring");
    }
    say(fmt::format("{}: bootstrapping image {} from the packages of Debian {}", why, image.name,
                    image.bootstrap));
    const fs::path tar = scratch_file(reference, ".tar");
    const std::string label = "bootstrapping " + image.name;
    const bool made = run(label, {{"mmdebstrap", "--variant=apt", image.bootstrap, tar}}) &&
                      run(label, store_.command({"import", tar, reference}));
    fs::remove(tar);
    if (!made) chores_.give_up("bootstrap image " + image.name, "check that apt reaches Debian's packages");
  }

  // If molrun is killed, the job runs to its end, which is the only tidy one.
  bool run(const std::string& label, const Command& command) {
    return chores_.run(label, command, {.lock = lock_->descriptor()}) == 0;
  }

  [[nodiscard]] fs::path scratch_file(const std::string& reference, const std::string& extension) const {
    return scratch_ / (sha256(reference).substr(0, 16) + extension);
  }

  ImageStore& store_;
  const Environment& environment_;
  Chores& chores_;
  fs::path scratch_;
  std::optional<File> lock_;  // for the image that is being made
};

}  // namespace

std::string provide_image(const ImageChain& chain, ImageStore& store, const Environment& environment,
                          Chores& chores) {
  return Provider(store, environment, chores).provide(chain);
}

}  // namespace molrun
