#include "store/inventory.hpp"

#include <algorithm>

#include "store/image_files.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/process.hpp"

namespace molrun::store {
namespace {

bool is_users(const fs::path& path, const StorePaths& stores) {
  return is_within(path, stores.own) || is_within(path, stores.destination("").parent_path());
}

// The file goes with the last link to it.
void remove_image_file(const fs::path& link) {
  const fs::path file = fs::canonical(link);
  fs::remove(link);
  const fs::path folder = fs::canonical(link.parent_path());
  std::error_code ignored;
  const auto leads_there = [&](const fs::path& other) {
    return fs::is_symlink(other) && fs::equivalent(other, file, ignored);
  };
  if (file.parent_path() == folder && std::none_of(fs::directory_iterator(folder), {}, leads_there)) {
    fs::rename(file, WorkFolder(folder).path() / "removed");  // it may be a folder, which has to go at once
  }
}

void add_files(std::vector<StoredItem>& items, const std::vector<StoredImage>& known,
               const StorePaths& stores) {
  std::map<fs::path, std::string> names;
  for (const StoredImage& image : known) {
    names[image_file(image, "", stores).filename()] = catalog::full_name(image.image);
  }
  for (const fs::path& folder : stores.folders("images")) {
    std::error_code absent;
    for (const fs::path& link : fs::directory_iterator(folder, absent)) {
      if (!fs::is_symlink(link) || !is_present(link)) continue;
      const auto name = names.find(link.stem());
      items.push_back({name != names.end() ? name->second : link.stem().string(), bytes_in(link), link});
      if (is_users(link, stores)) items.back().remove = [link] { remove_image_file(link); };
    }
  }
}

void add_from_engine(std::vector<StoredItem>& items, const std::vector<StoredImage>& known,
                     const std::shared_ptr<runtimes::Runtime>& runtime) {
  runtimes::ImageStore& engine = *runtime->images();
  engine.allow_own_store();
  for (const auto& [image, reference, download] : known) {
    if (!engine.find(reference)) continue;
    const std::string size =
        capture(engine.command({"image", "inspect", "--format={{.Size}}", reference})).out;
    items.push_back({catalog::full_name(image), parse_integer(trim(size)).value_or(0), engine.folder(),
                     [runtime, name = reference] {
                       const Output answer = capture(runtime->images()->command({"rmi", name}));
                       if (answer.exit_code != 0) {
                         fail(Fault::machine, "cannot remove " + name, "wait until nothing uses it",
                              excerpt_of(answer.err));
                       }
                     }});
  }
}

}  // namespace

std::vector<StoredItem> stored_images(const catalog::Catalog& catalog, const StorePaths& stores,
                                      const std::string& runtime, const Environment& environment) {
  std::vector<StoredImage> known;
  for (const std::string& name : keys_of(catalog.entries(catalog::Kind::image))) {
    try {
      for (const catalog::Image& variant : catalog.variants(name)) {
        known.push_back(resolve_image(catalog, variant).front());
      }
    } catch (const Error&) {
      // Whoever lists the catalog says what is wrong with it.
    }
  }
  std::vector<StoredItem> items;
  add_files(items, known, stores);
  const std::shared_ptr<runtimes::Runtime> engine = runtimes::make_runtime(runtime, environment);
  if (engine->images() != nullptr && has_program(environment, runtime)) {
    or_warn([&] { add_from_engine(items, known, engine); });
  }
  return items;
}

std::vector<StoredItem> stored_datasets(const catalog::Catalog& catalog, const SiteDatasets& of_site,
                                        const StorePaths& stores) {
  std::vector<StoredItem> items;
  for (const std::string& name : keys_of(catalog.entries(catalog::Kind::dataset))) {
    catalog::Dataset dataset;
    try {
      dataset = catalog.dataset(name);
    } catch (const Error&) {
      continue;
    }
    const fs::path partial = partial_download(dataset, stores);
    if (is_present(partial)) {
      items.push_back({name, bytes_in(partial), partial, [partial] { fs::remove(partial); }});
    }
    const auto folder = find_dataset(dataset, of_site, stores);
    if (!folder) continue;
    StoredItem& holding = items.emplace_back(StoredItem{.name = name, .place = *folder});
    // A site's folder may hold others, and terabytes of them.
    const bool is_downloaded = folder == find_dataset(dataset, {}, stores);
    for (const fs::path& part : is_downloaded ? std::vector<fs::path>{""} : dataset.files) {
      holding.bytes += bytes_in(*folder / part);
    }
    if (is_downloaded && is_users(*folder, stores)) {
      holding.remove = [path = *folder] {
        fs::rename(path, WorkFolder(path.parent_path()).path() / "removed");
      };
    }
  }
  return items;
}

}  // namespace molrun::store
