#include "analysis/kernels/gpu/module.hpp"

#include <cstring>

#include "support/error.hpp"

namespace molrun::analysis {

// After the magic string comes a count of entries. Each is an offset, a size, and the length and text of an
// id such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". HIP is not told the file's size, and trusts these.
Strings targets_in(const fs::path& module) {
  constexpr std::string_view magic = "__CLANG_OFFLOAD_BUNDLE__";
  const std::string bundle = read_file(module);
  const auto require = [&](bool is_sound) {
    if (is_sound) return;
    fail(Fault::machine,
         "the GPU's kernels cannot be loaded: " + module.string() + " is not a whole bundle of code objects",
         "remove it, or replace it with what 'molrun build-kernels' builds");
  };
  std::string_view rest = bundle;
  const auto take = [&](std::uint64_t bytes) {
    require(bytes <= rest.size());
    const std::string_view taken = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    return taken;
  };
  const auto take_number = [&] {
    std::uint64_t number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  };
  require(take(magic.size()) == magic);
  Strings targets;
  for (std::uint64_t entries = take_number(); entries > 0; --entries) {
    const std::uint64_t offset = take_number();
    const std::uint64_t size = take_number();
    require(offset <= bundle.size() && size <= bundle.size() - offset);
    const std::string_view id = take(take_number());
    if (const std::size_t at = id.find("gfx"); at != std::string_view::npos) {
      targets.emplace_back(id.substr(at, id.find(':') - at));
    }
  }
  require(!targets.empty());
  return targets;
}

}  // namespace molrun::analysis
