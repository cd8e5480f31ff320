#include "store/datasets.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/formats/gzip.hpp"
#include "host/file_systems.hpp"
#include "store/archive.hpp"
#include "store/image_chain.hpp"
#include "store/store_lock.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::store {
namespace {

constexpr const char* datasets_folder = "datasets";
constexpr std::int64_t large_download = 10'000'000'000;
constexpr int most_fruitless_tries = 4;

// Exit codes of curl.
constexpr int http_error = 22;
constexpr int write_error = 23;
constexpr int cannot_resume = 33;
constexpr int too_large = 63;

std::string folder_name(const catalog::Dataset& dataset) {
  return dataset.name + "-" + (dataset.sha256.empty() ? sha256(dataset.url) : dataset.sha256).substr(0, 8);
}

bool holds(const fs::path& folder, const catalog::Dataset& dataset) {
  return std::ranges::all_of(dataset.files, [&](const fs::path& file) { return is_present(folder / file); });
}

class Download {
 public:
  Download(const catalog::Dataset& dataset, fs::path file, const Environment& environment, ToolRunner& tools)
      : dataset_(dataset), file_(std::move(file)), is_offline_(is_offline(environment)), tools_(tools) {
    if (is_offline_ && !is_loopback_host(split(split(dataset.url, '/').at(2), '@').back())) {
      fail(Fault::machine,
           "dataset " + dataset.name + " is not on this machine, and MOLRUN_OFFLINE forbids downloading it",
           "unset MOLRUN_OFFLINE");
    }
    if (!has_program(environment, "curl")) {
      fail(Fault::machine, "downloading needs curl", "sudo apt install curl");
    }
    bytes_ = dataset.bytes > 0 ? dataset.bytes : ask_size();
  }

  void get(bool agreed) {
    const std::string size = bytes_ > 0 ? format_bytes(bytes_) : "of unknown size";
    if (bytes_ > large_download && !agreed &&
        !confirm(fmt::format("Dataset {} is {}. Download it?", dataset_.name, size))) {
      refuse(size);
    }
    host::require_space(file_.parent_path(),
                        bytes_ + std::max(bytes_, dataset_.unpacked_bytes) - bytes_in(file_),
                        "dataset " + dataset_.name, "set 'store' to a folder on other storage");
    say(fmt::format("downloading dataset {} ({}) from {}", dataset_.name, size, dataset_.url));
    // What an earlier try has left may be what is wrong.
    const bool is_resumed = bytes_in(file_) > 0;
    if (fetch_and_verify(agreed) || (is_resumed && fetch_and_verify(agreed))) return;
    fail(Fault::machine,
         fmt::format("{} has the SHA-256 {}, and not {}; it was discarded", dataset_.url, digest_,
                     dataset_.sha256),
         "try again; if its publisher has changed the file, correct " + dataset_.source.string());
  }

 private:
  [[noreturn]] void refuse(const std::string& size) const {
    fail(Fault::usage, fmt::format("dataset {} is {}, and was not downloaded", dataset_.name, size),
         "if you want it, give --yes to molrun prepare");
  }

  [[nodiscard]] Command curl(const Strings& options) const {
    Strings argv{"curl",
                 "--disable",
                 "--silent",
                 "--show-error",
                 "--fail",
                 "--globoff",
                 "--location",
                 "--max-redirs",
                 is_offline_ ? "0" : "10",
                 "--connect-timeout",
                 "30",
                 "--speed-time",
                 "60",
                 "--url",
                 dataset_.url};
    append(argv, options);
    return {argv};
  }

  [[nodiscard]] std::int64_t ask_size() const {
    std::int64_t bytes = 0;
    const Output answer = capture(curl({"--head"}));
    for (const std::string& line : split(answer.exit_code == 0 ? lower_case(answer.out) : "", '\n')) {
      if (line.starts_with("http/")) bytes = 0;
      if (line.starts_with("content-length:")) bytes = parse_integer(trim(line.substr(15))).value_or(0);
    }
    return bytes;
  }

  bool fetch_and_verify(bool agreed) {
    fetch(agreed || bytes_ > large_download);
    if (dataset_.sha256.empty()) return true;
    digest_ = sha256_of_file(file_);
    if (digest_ != dataset_.sha256) fs::remove(file_);
    return digest_ == dataset_.sha256;
  }

  // For as long as it gets further.
  void fetch(bool may_be_large) {
    Strings options{"--continue-at", "-", "--output", file_};
    if (!may_be_large) append(options, {"--max-filesize", std::to_string(large_download)});
    const auto progress = [&] {
      return format_bytes(bytes_in(file_)) + (bytes_ > 0 ? " of " + format_bytes(bytes_) : "");
    };
    std::int64_t furthest = bytes_in(file_);
    for (int fruitless = 0; bytes_ == 0 || bytes_in(file_) != bytes_;) {
      const int code = tools_.run("downloading " + dataset_.name, curl(options), {.progress = progress});
      if (code == 0) return;
      if (code == too_large) refuse("over " + format_bytes(large_download));
      fruitless = bytes_in(file_) > furthest ? 0 : fruitless + 1;
      furthest = std::max(furthest, bytes_in(file_));
      if (code == write_error || (code == http_error && furthest == 0) || fruitless == most_fruitless_tries) {
        tools_.fail_to("download dataset " + dataset_.name,
                       code == http_error
                           ? "check the address in " + dataset_.source.string()
                           : "check the network and the free space; the next try resumes where this stopped");
      }
      if (code == cannot_resume) fs::remove(file_);
      pause_or_stop(Milliseconds(500 * fruitless * fruitless));
    }
  }

  const catalog::Dataset& dataset_;
  fs::path file_;
  bool is_offline_;
  ToolRunner& tools_;
  std::int64_t bytes_ = 0;  // 0 if unknown
  std::string digest_;
};

void unpack(const catalog::Dataset& dataset, const fs::path& file, const fs::path& folder) {
  const fs::path name = fs::path(split(dataset.url, '?').front()).filename();
  const fs::path first = folder / dataset.files.front();
  make_folders(folder);
  const std::int64_t most_bytes =
      std::max(analysis::most_bytes_unpacked_from(bytes_in(file)), 2 * dataset.unpacked_bytes);
  if (is_archive(name)) return unpack_archive(file, folder / dataset.unpack_to, most_bytes);
  make_folders(first.parent_path());
  if (is_compressed(name) && !is_compressed(first)) return decompress(file, first, most_bytes);
  fs::rename(file, first);
}

StorePaths stores_for(const catalog::Dataset& dataset, StorePaths stores) {
  if (!dataset.terms.empty()) stores.shared.clear();
  return stores;
}

void require_consent_to_terms(const catalog::Dataset& dataset, Consent consent) {
  const std::string what =
      "dataset " + dataset.name + " may be used only under the terms at " + dataset.terms;
  if (consent.to_terms || confirm(what + ". Have you read them, and do you accept them?")) return;
  fail(Fault::usage, what, "read them; if you accept them, add --accept-terms to molrun prepare");
}

}  // namespace

std::optional<fs::path> find_dataset(const catalog::Dataset& dataset, const SiteDatasets& of_site,
                                     const StorePaths& stores) {
  std::vector<fs::path> places{dataset.name};
  places.insert(places.end(), dataset.look_in.begin(), dataset.look_in.end());
  for (const fs::path& place : places) {
    const auto root = of_site.find(*place.begin());
    if (root == of_site.end()) continue;
    const fs::path folder = absolute_path(root->second / place.lexically_relative(root->first));
    if (holds(folder, dataset)) return folder;
  }
  const auto stored = stores.find(datasets_folder, folder_name(dataset));
  return stored && holds(*stored, dataset) ? stored : std::nullopt;
}

fs::path dataset_destination(const catalog::Dataset& dataset, const StorePaths& stores) {
  return stores_for(dataset, stores).destination(datasets_folder) / folder_name(dataset);
}

fs::path partial_download(const catalog::Dataset& dataset, const StorePaths& stores) {
  return stores_for(dataset, stores).destination(datasets_folder) / ("." + folder_name(dataset) + ".part");
}

void download_dataset(const catalog::Dataset& dataset, const StorePaths& stores, Consent consent,
                      const Environment& environment, ToolRunner& tools) {
  if (dataset.url.empty()) {
    fail(Fault::machine,
         "dataset " + dataset.name + " is not on this machine, and has no address to download it from",
         "name its folder instead, or add that under 'datasets' in the site's profile");
  }
  if (!dataset.terms.empty()) require_consent_to_terms(dataset, consent);
  const fs::path file = partial_download(dataset, stores);
  Download download(dataset, file, environment, tools);
  // Terms bind one person, so other users of a shared store do not get such a dataset.
  const fs::path folder =
      stores_for(dataset, stores).make_destination(datasets_folder) / folder_name(dataset);
  const StoreLock lock(folder, "dataset " + dataset.name);
  if (holds(folder, dataset)) return;
  download.get(consent.to_size);

  const fs::path draft = lock.folder() / "dataset";
  // libarchive does not check gzip's own checksum.
  if (dataset.sha256.empty() && dataset.url.ends_with("gz") &&
      tools.run("checking " + dataset.name, {{"gzip", "--test", file}}) == 1) {
    fs::remove(file);
    fail(Fault::machine, dataset.url + " arrived damaged, and was discarded", "try again");
  }
  try {
    at_place(dataset.url, [&] { unpack(dataset, file, draft); });
  } catch (const Error& error) {
    // Without a checksum, this is how a damaged download shows.
    if (dataset.sha256.empty() && error.fault() == Fault::work) fs::remove(file);
    throw;
  }
  for (const fs::path& expected : dataset.files) {
    if (!is_present(draft / expected)) {
      fail(Fault::usage, dataset.url + " does not hold " + expected.string(),
           "correct 'files' in " + dataset.source.string());
    }
  }
  seal(draft);
  remove_tree(folder);  // one that has lost a file
  fs::rename(draft, folder);
  fs::remove(file);
}

}  // namespace molrun::store
