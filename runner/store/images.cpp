#include "store/images.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "host/processes.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

constexpr Milliseconds tick(200);
constexpr const char* job_variable = "MOLRUN_IMAGE_JOB";

// Held until the file is closed, so it ends with its holder however that ends.
void take_lock(const File& lock, const std::string& image) {
  // Where the file system has no locks, the worst that happens is that an image is made twice.
  const auto is_taken = [&] {
    return ::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  };
  if (is_taken()) say("waiting for another molrun, which is getting image " + image);
  while (is_taken()) pause_or_stop(tick);
}

// Told to stop, a build would leave its container running. If the container dies instead, the build fails
// and clears up after itself.
void abandon(Process& process, const std::string& mark) {
  std::vector<int> inits = marked_processes(job_variable, mark);
  std::erase_if(inits, [](int pid) { return !is_container_init(pid); });
  for (const int pid : inits) ::kill(pid, SIGKILL);
  const Stopwatch watch;
  while (!inits.empty() && !process.poll() && watch.seconds() < 10) wait_for_signal(tick);
  process.signal_group(SIGTERM);
  process.wait();
}

class Provider {
 public:
  Provider(ImageStore& store, const Environment& environment, const fs::path& log)
      : store_(store),
        environment_(environment),
        log_(log),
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
    if (!id) give_up("find image " + reference + " after getting it", "");
    return *id;
  }

  void build(const Image& image, const std::string& reference, const std::string& base) {
    say(fmt::format("building image {} from {}; this happens once", image.name,
                    image.containerfile.string()));

    if (!run("building " + image.name,
             store_.build(image.containerfile, base, !is_offline(environment_), reference))) {
      give_up("build image " + image.name, "a build needs the network for the packages that it installs");
    }
  }

  void pull_or_bootstrap(const Image& image, const std::string& reference) {
    const bool local = is_on_loopback(image.reference);
    if (is_offline(environment_) && !local) return bootstrap(image, reference, "MOLRUN_OFFLINE is set");
    say("pulling " + image.reference);
    if (run("pulling " + image.name, store_.pull(image.reference, local))) {
      if (reference != image.reference) run("naming " + image.name, store_.tag(image.reference, reference));
    } else if (!image.bootstrap.empty()) {
      bootstrap(image, reference, "no registry gave " + image.reference);
    } else {
      give_up("pull " + image.reference, "check the name and the network; a private image needs a login");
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
                      run(label, store_.import_tar(tar, reference));
    fs::remove(tar);
    if (!made) give_up("bootstrap image " + image.name, "check that apt reaches Debian's packages");
  }

  bool run(const std::string& label, Command command) {
    const std::string mark = command.env[job_variable] = random_hex(12);
    make_folders(log_.parent_path());
    const File log(log_, O_WRONLY | O_CREAT | O_APPEND);
    log_start_ = fs::file_size(log_);
    // If molrun is killed, the job runs to its end, which is the only tidy one. As its stdin, it holds the
    // lock.
    Process process(
        command,
        {.in = lock_->descriptor(), .out = log.descriptor(), .err = log.descriptor(), .orphan_signal = 0});
    ProgressLine progress;
    const Stopwatch watch;
    while (!process.poll()) {
      const Strings lines = recent_lines(log_);
      progress.show(fmt::format("{}, {}: {}", label, format_duration(watch.seconds()),
                                lines.empty() ? "" : lines.back()));
      if (const int signal = wait_for_signal(tick)) {
        abandon(process, mark);
        throw Stopped(signal);
      }
    }
    return process.wait() == 0;
  }

  [[noreturn]] void give_up(const std::string& action, const std::string& usual_fix) const {
    std::string output;
    if (is_present(log_)) {
      for_each_block(
          log_, [&](std::string_view block) { output += block; }, log_start_);
    }
    fail(Fault::machine, fmt::format("cannot {}; the whole log is {}", action, log_.string()), usual_fix,
         excerpt_of(output));
  }

  [[nodiscard]] fs::path scratch_file(const std::string& reference, const std::string& extension) const {
    return scratch_ / (sha256(reference).substr(0, 16) + extension);
  }

  ImageStore& store_;
  const Environment& environment_;
  const fs::path& log_;
  fs::path scratch_;
  std::optional<File> lock_;     // for the image that is being made
  std::uint64_t log_start_ = 0;  // of the latest command's output
};

}  // namespace

std::string provide_image(const ImageChain& chain, ImageStore& store, const Catalog& catalog,
                          const Environment& environment, const fs::path& log) {
  try {
    return Provider(store, environment, log).provide(chain);
  } catch (const Error& error) {
    throw Error(error.fault(), diagnose(error.problem(), error.problem().excerpt, catalog.signatures()));
  }
}

}  // namespace molrun
