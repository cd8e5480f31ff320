#include "store/image_download.hpp"

#include "host/file_systems.hpp"
#include "store/conda.hpp"
#include "store/images.hpp"
#include "store/root_folder.hpp"
#include "store/store_lock.hpp"
#include "support/json.hpp"

namespace molrun::store {
namespace {

fs::path folder_of_link(const fs::path& folder, std::size_t place) { return folder / std::to_string(place); }

void download_link(const StoredImage& link, const Environment& environment, ToolRunner& tools) {
  const catalog::Image& image = link.image;
  make_folders(link.download);
  if (image.is_base_with_packages) {
    return install_conda_packages({image}, downloaded_packages(link), environment, tools, -1);
  }
  if (const auto problem = why_unobtainable(image, environment)) throw PullFailure(*problem);
  const auto pull = [&] {
    host::require_space(link.download,
                        ask_registry(image.reference, environment).value_or(ImageSummary{}).bytes,
                        "downloading image " + image.name, "set 'store' to a folder on other storage");
    const std::string trust =
        is_on_loopback(image.reference) ? "--src-tls-verify=false" : "--src-tls-verify=true";
    return tools.run("downloading " + image.name, skopeo({"copy", trust, "docker://" + image.reference,
                                                          "dir:" + downloaded_layers(link).string()})) == 0;
  };
  if (!pull_or_bootstrap(image, pull, downloaded_root(link), environment, tools, -1)) {
    remove_tree(downloaded_layers(link));
  }
}

}  // namespace

bool can_download(const ImageChain& chain) { return can_assemble(chain); }

void download_image(ImageChain chain, const fs::path& folder, const Environment& environment,
                    ToolRunner& tools) {
  if (is_present(folder)) return;
  const StoreLock lock(folder, "image " + chain.front().image.name);
  if (is_present(folder)) return;
  for (std::size_t place = 0; place < chain.size(); ++place) {
    chain[place].download = folder_of_link(lock.folder() / "all", place);
    download_link(chain[place], environment, tools);
  }
  fs::rename(lock.folder() / "all", folder);
}

void use_download(ImageChain& chain, const fs::path& folder) {
  for (std::size_t place = 0; place < chain.size() && is_present(folder); ++place) {
    chain[place].download = folder_of_link(folder, place);
  }
}

std::optional<DownloadedImage> read_download(const StoredImage& image) {
  const fs::path folder = downloaded_layers(image);
  if (image.download.empty() || !is_present(folder)) return std::nullopt;
  const auto blob = [&](const Json& entry) {
    return folder / fs::path(split(entry.at("digest").get<std::string>(), ':').back()).filename();
  };
  const Json manifest = Json::parse(read_file(folder / "manifest.json"));
  const Json variables = Json::parse(read_file(blob(manifest.at("config"))))["config"]["Env"];
  DownloadedImage download{.summary = {.id = manifest.at("config").at("digest")},
                           .variables = variables.is_array() ? variables.get<Strings>() : Strings{}};
  for (const Json& layer : manifest.at("layers")) {
    download.layers.push_back(blob(layer));
    download.summary.bytes += bytes_in(download.layers.back());
  }
  return download;
}

}  // namespace molrun::store
