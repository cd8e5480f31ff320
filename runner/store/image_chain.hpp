// An image together with the images that it is built on, each under its name in the runtime's store.
#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.hpp"
#include "support/error.hpp"

namespace molrun::store {

// A container image's definition in the catalog, and the reference under which a runtime stores it.
struct StoredImage {
  catalog::Image image;
  std::string reference;  // for an image that molrun builds, it ends in a hash of the build's inputs
  fs::path download;      // a folder with all that it needs from the network, if that was fetched beforehand
};

// A container image followed by the image that it is built on, that image's base, and so on. Empty for no
// image.
using ImageChain = std::vector<StoredImage>;

// Looks up the image's bases. For a base with variants, the first is used unless one is named.
ImageChain resolve_image(const catalog::Catalog& catalog, const catalog::Image& image);

// Whether every image of the chain is defined in a file, and not just given as a reference.
bool is_from_catalog(const ImageChain& chain);

// The text, reduced to characters that every registry and file system allows in a name.
std::string slug_of(const std::string& text);

// Whether HOST or HOST:PORT means this machine.
bool is_loopback_host(const std::string& host);

// Whether the reference names a registry on this machine.
bool is_on_loopback(const std::string& reference);

// Whether MOLRUN_OFFLINE is set, which allows downloads from this machine only.
bool is_offline(const Environment& environment);

// Why the image can neither be pulled nor made, if that is the case.
std::optional<Problem> why_unobtainable(const catalog::Image& image, const Environment& environment);

// The failure of a pull, after which another variant of the image may still be had.
class PullFailure : public Error {
 public:
  explicit PullFailure(const Problem& problem) : Error(Fault::machine, problem) {}
};

}  // namespace molrun::store
