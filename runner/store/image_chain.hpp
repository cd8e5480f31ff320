// An image together with the images that it is built on, each under its name in the runtime's store.
#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.hpp"
#include "support/error.hpp"

namespace molrun {

struct StoredImage {
  Image image;
  std::string reference;  // for what molrun makes, it changes whenever the way of making it does
};

// The wanted image first, then its base, and so on. Empty for no image.
using ImageChain = std::vector<StoredImage>;

// A base that has several variants, and names none, is the first.
ImageChain resolve_image(const Catalog& catalog, const Image& image);

bool is_from_catalog(const ImageChain& chain);

// Only what every registry and file system allows in a name.
std::string slug_of(const std::string& text);

// HOST or HOST:PORT.
bool is_loopback_host(const std::string& host);

// Whether the reference names a registry on this machine.
bool is_on_loopback(const std::string& reference);

// MOLRUN_OFFLINE leaves only such registries.
bool is_offline(const Environment& environment);

// Why the image can neither be pulled nor made, if it is so.
std::optional<Problem> why_unobtainable(const Image& image, const Environment& environment);

}  // namespace molrun
