#include "runtimes/runtime.hpp"

#include <algorithm>

// The list of runtimes. Each NAME stands for the function NAME_runtime() in NAME.cpp.
#define MOLRUN_RUNTIMES(RUNTIME) \
  RUNTIME(podman)                \
  RUNTIME(docker)                \
  RUNTIME(apptainer)             \
  RUNTIME(enroot)                \
  RUNTIME(pyxis)                 \
  RUNTIME(host)

namespace molrun::runtimes {

#define MOLRUN_DECLARE_RUNTIME(id) RuntimeKind id##_runtime();
MOLRUN_RUNTIMES(MOLRUN_DECLARE_RUNTIME)

const std::vector<RuntimeKind>& runtime_kinds() {
  static const std::vector<RuntimeKind> all = [] {
    std::vector<RuntimeKind> kinds;
#define MOLRUN_LIST_RUNTIME(id) kinds.emplace_back(id##_runtime()).name = #id;
    MOLRUN_RUNTIMES(MOLRUN_LIST_RUNTIME)
    return kinds;
  }();
  return all;
}

const RuntimeKind& runtime_kind(const std::string& name) {
  const RuntimeKind* kind = find_named(runtime_kinds(), name);
  if (kind == nullptr) {
    fail(Fault::usage, "unknown runtime '" + name + "'", suggest(name, names_of(runtime_kinds())));
  }
  return *kind;
}

const std::string& containerless_runtime() {
  return std::ranges::find(runtime_kinds(), false, &RuntimeKind::has_containers)->name;
}

bool is_installed_runtime(const std::string& name, const Environment& environment) {
  const RuntimeKind* kind = find_named(runtime_kinds(), name);
  return kind != nullptr && kind->detect != nullptr ? kind->detect(environment)
                                                    : has_program(environment, name);
}

std::unique_ptr<Runtime> make_runtime(const std::string& name, const Environment& environment) {
  const RuntimeKind& kind = runtime_kind(name);
  std::unique_ptr<Runtime> runtime = kind.make(environment);
  runtime->kind_ = &kind;
  return runtime;
}

const ImageFormat* find_image_format(const std::string& extension) {
  for (const RuntimeKind& kind : runtime_kinds()) {
    if (kind.image_format != nullptr && kind.image_format->extension() == extension) return kind.image_format;
  }
  return nullptr;
}

std::string check_image_file(const RuntimeKind& runtime, const fs::path& file) {
  if (const ImageFormat* format = runtime.image_format) {
    if (format->extension() == file.extension()) return "";
    if (const auto warning = format->foreign_file_warning(file)) return *warning;
  }
  Strings able;
  Strings extensions;
  for (const RuntimeKind& other : runtime_kinds()) {
    if (other.image_format == nullptr) continue;
    const std::string extension = other.image_format->extension();
    if (extension == file.extension()) able.push_back(other.name);
    if (!is_one_of(extension, extensions)) extensions.push_back(extension);
  }
  if (able.empty()) {
    fail(Fault::usage, file.string() + (is_present(file) ? ": is not an image" : ": no such file or folder"),
         "name a " + join(extensions, " or ") + " file, or a folder with a Containerfile");
  }
  fail(Fault::usage, runtime.name + " cannot start " + file.string(), "add --runtime " + join(able, " or "));
}

}  // namespace molrun::runtimes
