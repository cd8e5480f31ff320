#include "store/images.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "host/scratch.hpp"
#include "store/conda.hpp"
#include "store/image_download.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun::store {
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

class ImageProvider {
 public:
  ImageProvider(runtimes::ImageStore& store, const Environment& environment, ToolRunner& tools)
      : store_(store),
        environment_(environment),
        tools_(tools),
        cache_(user_places(environment).cache / "images") {}

  std::string provide(const ImageChain& chain) {
    const StoredImage& wanted = chain.front();
    auto id = store_.find(wanted.reference);
    log_detail("image " + wanted.reference + (id ? " is in the store as " + *id : " is not in the store"));
    if (!id) id = obtain(chain);
    store_.make_startable(wanted.reference);
    return *id;
  }

 private:
  std::string obtain(const ImageChain& chain) {
    const StoredImage& wanted = chain.front();
    const catalog::Image& image = wanted.image;
    const std::string& reference = wanted.reference;
    if (const auto problem = why_unobtainable(image, environment_); problem && wanted.download.empty()) {
      throw PullFailure(*problem);
    }
    make_folders(cache_);
    const ImageChain bases(chain.begin() + 1, chain.end());
    if (!bases.empty()) provide(bases);
    take_lock(lock_.emplace(cache_ / (sha256(reference).substr(0, 16) + ".lock"), O_RDWR | O_CREAT),
              image.name);
    if (const auto id = store_.find(reference)) return *id;

    if (image.containerfile.empty()) {
      wanted.download.empty() ? fetch(image, reference) : load(wanted);
    } else {
      build(wanted, bases.empty() ? "" : bases.front().reference);
    }
    const auto id = store_.find(reference);
    if (!id) tools_.fail_to("find image " + reference + " after getting it", "");
    return *id;
  }

  void build(const StoredImage& wanted, const std::string& base) {
    const catalog::Image& image = wanted.image;
    say(fmt::format("building image {} from {}; this happens once", catalog::full_name(image),
                    image.is_base_with_packages ? "conda-forge's packages" : image.containerfile.string()));

    std::optional<WorkFolder> context;
    const fs::path file = image.conda.empty() ? image.containerfile
                                              : add_packages(wanted, context.emplace(work_parent()).path());
    Environment arguments = image.build_args;
    if (!base.empty()) arguments["BASE"] = arguments[image.base_argument] = base;
    if (!run("building " + image.name,
             store_.build(file, arguments, !is_offline(environment_), wanted.reference))) {
      tools_.fail_to("build image " + image.name,
                     "a build needs the network for the packages that it installs");
    }
  }

  // Makes a build context that has the image's packages, and returns its Containerfile.
  fs::path add_packages(const StoredImage& wanted, const fs::path& context) {
    const catalog::Image& image = wanted.image;
    fs::copy(image.containerfile.parent_path(), context, fs::copy_options::recursive);
    install_conda_packages(wanted, context / "conda", environment_, tools_, lock_->descriptor());
    return context / image.containerfile.filename();
  }

  void fetch(const catalog::Image& image, const std::string& reference) {
    const auto pull = [&] {
      return run("pulling " + image.name, store_.pull(image.reference, is_on_loopback(image.reference)));
    };
    const WorkFolder work(work_parent());
    const fs::path tar = work.path() / "root.tar";
    if (pull_or_bootstrap(image, pull, tar, environment_, tools_, lock_->descriptor())) {
      if (reference != image.reference) {
        run("naming " + image.name, store_.command({"tag", image.reference, reference}));
      }
    } else {
      import(image, tar, reference);
    }
  }

  void import(const catalog::Image& image, const fs::path& tar, const std::string& reference) {
    if (!run("importing " + image.name, store_.command({"import", tar, reference}))) {
      tools_.fail_to("import image " + image.name, "run molrun doctor");
    }
  }

  void load(const StoredImage& wanted) {
    const auto download = read_download(wanted);
    if (!download) return import(wanted.image, downloaded_root(wanted), wanted.reference);
    const WorkFolder work(work_parent());
    const std::string tar = work.path() / "image.tar";
    for (const Command& command :
         {skopeo({"copy", "dir:" + downloaded_layers(wanted).string(), "docker-archive:" + tar}),
          store_.command({"load", "--input", tar}),
          store_.command({"tag", split(download->summary.id, ':').back(), wanted.reference})}) {
      if (!run("loading " + wanted.image.name, command)) {
        tools_.fail_to("load image " + wanted.image.name, "run molrun doctor");
      }
    }
  }

  // If molrun is killed, the job runs to its end, which is the only tidy one.
  bool run(const std::string& label, const Command& command) {
    return tools_.run(label, command, {.lock = lock_->descriptor()}) == 0;
  }

  [[nodiscard]] fs::path work_parent() const {
    return host::needs_scratch(cache_, environment_) ? host::scratch_folder(environment_) : cache_;
  }

  runtimes::ImageStore& store_;
  const Environment& environment_;
  ToolRunner& tools_;
  fs::path cache_;
  std::optional<File> lock_;  // for the image that is being made
};

}  // namespace

bool pull_or_bootstrap(const catalog::Image& image, const std::function<bool()>& pull, const fs::path& tar,
                       const Environment& environment, ToolRunner& tools, int lock) {
  std::string why = "MOLRUN_OFFLINE is set";
  if (!is_offline(environment) || is_on_loopback(image.reference)) {
    say("pulling " + image.reference);
    if (pull()) return true;
    if (image.bootstrap.empty()) {
      throw PullFailure(tools.failure_to("pull " + image.reference,
                                         "check the name and the network; a private image needs a login"));
    }
    why = "no registry gave " + image.reference;
  }
  if (!has_program(environment, "mmdebstrap")) {
    fail(Fault::machine,
         fmt::format("{}, and without mmdebstrap image {} cannot be made here", why, image.name),
         "sudo apt install mmdebstrap debian-archive-keyring");
  }
  say(fmt::format("{}: bootstrapping image {} from the packages of Debian {}", why, image.name,
                  image.bootstrap));
  if (tools.run("bootstrapping " + image.name, {{"mmdebstrap", "--variant=apt", image.bootstrap, tar}},
                {.lock = lock}) != 0) {
    tools.fail_to("bootstrap image " + image.name, "check that apt reaches Debian's packages");
  }
  return false;
}

std::string provide_image(const ImageChain& chain, runtimes::ImageStore& store,
                          const Environment& environment, ToolRunner& tools) {
  return ImageProvider(store, environment, tools).provide(chain);
}

}  // namespace molrun::store
