// Getting an image in two stages, for nodes without a network: the login node downloads its layers and
// packages to shared storage, and a node makes the image of those.
#pragma once

#include "store/image_chain.hpp"
#include "store/registry.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// Whether making the image needs nothing else from the network. That is not so if it has a Containerfile.
bool can_download(const ImageChain& chain);

// Downloads into the folder whatever is not there yet.
void download_image(ImageChain chain, const fs::path& folder, const Environment& environment,
                    ToolRunner& tools);

// Sets each image's `download`, if download_image has filled the folder.
void use_download(ImageChain& chain, const fs::path& folder);

// What a download may hold: a registry's layers, a bootstrapped root file system, or conda's packages.
inline fs::path downloaded_layers(const StoredImage& image) { return image.download / "layers"; }
inline fs::path downloaded_root(const StoredImage& image) { return image.download / "root.tar"; }
inline fs::path downloaded_packages(const StoredImage& image) { return image.download / "conda"; }

// A registry's image as skopeo has left it in a folder.
struct DownloadedImage {
  ImageSummary summary;
  std::vector<fs::path> layers;  // archives, the lowest first
  Strings variables;             // as NAME=VALUE
};

// Nothing if the image was not downloaded from a registry.
std::optional<DownloadedImage> read_download(const StoredImage& image);

}  // namespace molrun::store
