#include "store/image_files.hpp"

#include <fmt/core.h>

#include "host/file_systems.hpp"
#include "host/scratch.hpp"
#include "store/image_download.hpp"
#include "store/images.hpp"
#include "store/registry.hpp"
#include "store/root_folder.hpp"
#include "store/store_lock.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/process.hpp"

namespace molrun::store {
namespace {

constexpr const char* images_folder = "images";

// Of an image's files, against its compressed layers.
constexpr std::int64_t expansion = 3;

std::string link_name(const StoredImage& image, const std::string& extension) {
  return slug_of(split(image.reference, '/').back()) + "-" + sha256(image.reference).substr(0, 8) + extension;
}

class Converter {
 public:
  Converter(const ImageChain& chain, std::string extension, const StorePaths& stores,
            const Environment& environment, ToolRunner& tools)
      : chain_(chain),
        image_(chain.front().image),
        extension_(std::move(extension)),
        stores_(stores),
        environment_(environment),
        tools_(tools) {}

  void convert(runtimes::ImageStore* engine) {
    const std::string name = link_name(chain_.front(), extension_);
    const fs::path folder = stores_.make_destination(images_folder);
    const StoreLock lock(folder / name, "image " + image_.name);
    if (stores_.find(images_folder, name)) return;

    engine_ = engine != nullptr ? engine : engine_if_needed();
    ImageSummary known = engine_ != nullptr ? inspect() : summary_of_base();
    if (engine_ == nullptr && !is_only_pulled()) known.id.clear();
    const auto file_name = [&] { return replace_all(known.id, ":", "-") + extension_; };
    auto file = stores_.find(images_folder, file_name());
    if (known.id.empty() || !file) {
      require_room(folder, engine_ != nullptr ? known.bytes : expansion * known.bytes);
      const fs::path draft = lock.folder() / ("image" + extension_);
      say(fmt::format("converting image {} to a {} file in {}; this happens once", catalog::full_name(image_),
                      extension_, folder.string()));
      write(draft);
      if (known.id.empty()) known.id = "sha256:" + sha256_of_file(draft);
      seal(draft);
      fs::rename(draft, file.emplace(folder / file_name()));
    }
    write_link(folder / name, file->parent_path() == folder ? file->filename() : *file);
    if (builder_ && builds_on_scratch_ && chain_.size() > 1) free_scratch();
  }

 private:
  [[nodiscard]] bool is_only_pulled() const {
    return image_.containerfile.empty() && image_.bootstrap.empty();
  }

  // An image that is only pulled, or only adds conda-forge's packages, does without Podman or Docker: a
  // cluster's home folders often break their stores.
  runtimes::ImageStore* engine_if_needed() {
    const auto unobtainable = why_unobtainable(image_, environment_);
    if ((is_only_pulled() && !unobtainable) || !chain_.front().download.empty() ||
        (image_.is_base_with_packages && can_assemble(chain_))) {
      return nullptr;
    }
    for (const runtimes::RuntimeKind& kind : runtimes::runtime_kinds()) {
      if (!kind.builds_images || !runtimes::is_installed_runtime(kind.name, environment_)) continue;
      log_detail("image " + image_.name + " has to be built, and " + kind.name + " is there to do it");
      builder_ = runtimes::make_runtime(kind.name, environment_);
      if (is_from_catalog(chain_)) builder_->images()->allow_own_store();
      return builder_->images();
    }
    if (unobtainable) throw PullFailure(*unobtainable);
    if (can_assemble(chain_)) return nullptr;
    fail(Fault::machine,
         "image " + image_.name + " has to be built, and neither Podman nor Docker is installed",
         "run molrun prepare on a machine that has one, copy the " + extension_ +
             " file here, and name it with --image");
  }

  // What the registry, or a download from it, says of the image that this one is built on, or that it is.
  [[nodiscard]] ImageSummary summary_of_base() const {
    const StoredImage& base = chain_.back();
    if (const auto download = read_download(base)) return download->summary;
    const std::string& reference = base.image.reference;
    const bool may_ask = !reference.empty() && base.download.empty() &&
                         !reference.starts_with("localhost/") &&
                         (!is_offline(environment_) || is_on_loopback(reference));
    return may_ask ? ask_registry(reference, environment_).value_or(ImageSummary{}) : ImageSummary{};
  }

  void require_scratch(std::int64_t bytes) const {
    host::require_space(
        host::scratch_folder(environment_), bytes, "converting image " + image_.name,
        "name a larger local disk with MOLRUN_SCRATCH, or with 'scratch' in the cluster's profile");
  }

  // A node's scratch disk is for others too. A base that was made here stays, as another job may be building
  // on it.
  void free_scratch() const {
    for (const StoredImage& link : chain_) {
      const bool is_pulled = link.reference == link.image.reference;
      if (is_pulled || &link == &chain_.front()) capture(engine_->command({"rmi", link.reference}));
    }
  }

  ImageSummary inspect() {
    builds_on_scratch_ = !engine_->find(chain_.front().reference) && engine_->is_on_scratch();
    if (builds_on_scratch_) {
      // For the engine's copy, the archive that it exports, and the files unpacked from that.
      require_scratch((extension_ == ".tar" ? 1 : 3) * expansion * summary_of_base().bytes);
    }
    const std::string id = provide_image(chain_, *engine_, environment_, tools_);
    const std::string format = "--format=[{{.Size}}, {{json .Config.Env}}]";
    Command command = engine_->command({"image", "inspect", format, chain_.front().reference});
    // Podman writes temporary files even for this, and leaves them behind if it is stopped.
    const WorkFolder work(host::scratch_folder(environment_));
    command.env["TMPDIR"] = work.path();
    const Json facts = Json::parse(capture(command).out, nullptr, false);
    if (!facts.is_array()) fail(Fault::machine, "cannot inspect image " + image_.name, "run molrun doctor");
    if (facts[1].is_array()) variables_ = facts[1];
    return {id, facts[0]};
  }

  void require_room(const fs::path& folder, std::int64_t bytes) const {
    host::require_space(folder, bytes, "image " + image_.name, "set 'store' to a folder on other storage");
    if (extension_ != ".tar") require_scratch(2 * bytes);
  }

  void run(const Command& command) {
    const int lock = engine_ != nullptr && engine_->must_finish(command) ? work_->lock() : -1;
    if (tools_.run("converting " + image_.name, command, {.lock = lock}) != 0) {
      tools_.fail_to("convert image " + image_.name,
                     "check its name and the network; a private image needs a login");
    }
  }

  // Images are unpacked on the local disk: NFS has neither their attributes nor their speed.
  void write(const fs::path& file) {
    const WorkFolder& work = work_.emplace(host::scratch_folder(environment_));
    const fs::path tar = extension_ == ".tar" ? file : work.path() / "image.tar";
    const runtimes::ImageFormat* format = runtimes::find_image_format(extension_);
    if (format == nullptr) return write_for_engine(tar, file);
    if (engine_ == nullptr && is_only_pulled() && chain_.front().download.empty()) {
      return run(format->pull({image_.reference, is_on_loopback(image_.reference), work.path(), environment_},
                              file));
    }
    if (const auto convert = format->convert_archive(tar, file, work.path()); convert && engine_ != nullptr) {
      save(tar);
      return run(*convert);
    }
    RootFolder root(work.path(), *format, environment_, tools_);
    engine_ == nullptr ? root.assemble(chain_) : root.extract(export_files(tar), variables_);
    root.pack(file);
  }

  // Writes the archive that another user's engine loads, or the folder that it borrows.
  void write_for_engine(const fs::path& tar, const fs::path& file) {
    save(tar);
    if (file == tar) return;
    make_folders(file);
    for (const Command& command : engine_->lend(tar, work_->path(), file)) run(command);
  }

  void save(const fs::path& tar) {
    run(engine_->command({"save", "--output=" + tar.string(), chain_.front().reference}));
  }

  // `enroot import podman://` cannot be given Podman's options, and leaves a container behind.
  fs::path export_files(const fs::path& tar) {
    // By this name, the next attempt finds one that was left when molrun was killed.
    const std::string container =
        "molrun-export-" +
        sha256(stores_.destination(images_folder).string() + chain_.front().reference).substr(0, 16);
    const auto remove = [&] { capture(engine_->command({"rm", "--force", "--volumes", container})); };
    remove();
    run(engine_->command(
        {"create", "--name=" + container, "--network=none", chain_.front().reference, "true"}));
    try {
      run(engine_->command({"export", "--output=" + tar.string(), container}));
    } catch (const std::exception&) {
      remove();
      throw;
    }
    remove();
    return tar;
  }

  const ImageChain& chain_;
  const catalog::Image& image_;
  std::string extension_;
  const StorePaths& stores_;
  const Environment& environment_;
  ToolRunner& tools_;
  std::unique_ptr<runtimes::Runtime> builder_;
  runtimes::ImageStore* engine_ = nullptr;
  bool builds_on_scratch_ = false;
  std::optional<WorkFolder> work_;
  Strings variables_;  // the image's
};

}  // namespace

fs::path image_file(const StoredImage& image, const std::string& extension, const StorePaths& stores) {
  if (!image.image.file.empty()) return image.image.file;
  const std::string name = link_name(image, extension);
  return stores.find(images_folder, name).value_or(stores.destination(images_folder) / name);
}

void borrow_if_lent(runtimes::ImageStore& engine, const StoredImage& image, const StorePaths& stores) {
  if (engine.lent_extension().empty()) return;
  const auto folder = stores.find(images_folder, link_name(image, engine.lent_extension()));
  // The lender has the image in the engine's own store, from which it starts sooner.
  if (folder && folder->parent_path() != stores.destination(images_folder)) {
    engine.borrow(*folder, id_of_image_file(*folder));
  }
}

std::string id_of_image_file(const fs::path& file) {
  const std::string name = fs::canonical(file).stem();
  return name.starts_with("sha256-") ? replace_all(name, "-", ":") : "file:" + content_digest(file);
}

fs::path provide_image_file(const ImageChain& chain, const std::string& extension, const StorePaths& stores,
                            runtimes::ImageStore* engine, const Environment& environment, ToolRunner& tools) {
  if (chain.front().image.file.empty() && !stores.find(images_folder, link_name(chain.front(), extension))) {
    Converter(chain, extension, stores, environment, tools).convert(engine);
  }
  return image_file(chain.front(), extension, stores);
}

}  // namespace molrun::store
