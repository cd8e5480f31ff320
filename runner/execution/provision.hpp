// Getting what a task runs with and on: its image or environment, and its datasets.
#pragma once

#include "execution/record.hpp"
#include "plan/task.hpp"
#include "store/datasets.hpp"

namespace molrun::execution {

// Returns the image's id, if there is an image. For a run that is to be submitted, it goes where the nodes
// find it. The output of the programs that this takes goes to `log`.
std::optional<std::string> provide_software(plan::ExecutionEnvironment& execution,
                                            const plan::Request& request, const plan::World& world,
                                            const fs::path& log);

// Gets the run's image and those of its steps, and puts them on its record.
void provide_images(plan::Task& task, const plan::World& world, const fs::path& log, Record& record);

// The file or folder that provide_software would have to make for the nodes; nothing if all is there.
std::optional<fs::path> missing_software(const plan::ExecutionEnvironment& execution);

// Downloads what the image is made of into the folder, for a node without a network.
void download_for_nodes(const plan::ExecutionEnvironment& execution, const fs::path& folder,
                        const plan::World& world, const fs::path& log);

// Visits the software of all the runs that the task stands for, each image or environment once.
void for_each_software(
    const plan::Task& task, const plan::World& world,
    const std::function<void(const plan::ExecutionEnvironment&, const plan::Request&)>& visit);

// What tells one image or environment from another: for an image, its reference.
std::string software_key(const plan::ExecutionEnvironment& execution);

// The ids of container images, by their references. An environment on the host has no id.
using ImageIds = std::map<std::string, std::optional<std::string>>;

// Gets the software of all the runs that the task stands for, and adds it to `provided`. What is there
// already is passed over.
void provide_all_software(const plan::Task& task, const plan::World& world, const fs::path& log,
                          ImageIds& provided);

// Leaves a copy of Podman's image in the shared store, for other users to load. A trusted user also
// leaves it unpacked, for them to borrow.
void share_image(plan::ExecutionEnvironment& execution, const plan::World& world, const fs::path& log);

// Downloads the datasets that the task, or any point of its sweep, lacks. Without consent, it asks before a
// large one.
void provide_datasets(plan::Task& task, const plan::World& world, store::Consent consent);

// Downloads the datasets that would solve the plans' problems, and returns their names. No run does so
// by itself: they may be terabytes. Without consent, it asks once for all.
Strings provide_downloads(const plan::Task& task, const plan::World& world, store::Consent consent);

// A scope guard that unpacks a container image for a runtime that needs that, such as Enroot, and removes the
// unpacked copy when it is destroyed.
class UnpackedImage {
 public:
  UnpackedImage(const runtimes::Runtime& runtime, const runtimes::Launch& launch,
                const catalog::Catalog& catalog, const fs::path& log);
  UnpackedImage(const UnpackedImage&) = delete;
  UnpackedImage& operator=(const UnpackedImage&) = delete;
  ~UnpackedImage() { clear(); }

 private:
  void clear() const;

  std::vector<Command> clearing_;
};

}  // namespace molrun::execution
