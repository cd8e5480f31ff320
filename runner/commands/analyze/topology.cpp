#include "commands/analyze/topology.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "analysis/formats/gmx_text.hpp"
#include "analysis/formats/tpr.hpp"
#include "analysis/trajectory/system.hpp"
#include "commands/analyze/topology_cache.hpp"
#include "execution/foreground.hpp"
#include "runtimes/runtime.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::commands {
namespace {

// A .tpr file's format changes only from one year's release to the next.
bool host_can_read(const std::string& release, const Environment& environment) {
  if (!has_program(environment, "gmx")) return false;
  const auto own = Pattern(R"(GROMACS version: +(\S+))").find_in(capture({{"gmx", "--version"}}).out);
  return own && analysis::year_of(*own) >= analysis::year_of(release);
}

// Reads a topology and its selections with the gmx program of an image, or of the host.
class GmxTopologyReader {
 public:
  GmxTopologyReader(const analysis::TopologyQuery& query, const std::string& release, const GmxChoice& gmx,
                    const plan::World& world)
      : query_(query),
        world_(world),
        work_(user_places(world.environment).cache),
        request_(resolve_settings(gmx.settings, world)) {
    request_.image = read_image(gmx.image.value_or(default_gmx_image), world);
    if (!gmx.image && gmx.settings.runtime.empty() && host_can_read(release, world.environment)) {
      request_.runtime = runtimes::containerless_runtime();
    }
    say(fmt::format(
        "{} is of GROMACS {}, and libgromacs cannot read it; asking the gmx of {}", query.file.string(),
        release,
        request_.runtime == runtimes::containerless_runtime() ? "this machine" : "image " + request_.image));
    request_.scheduler = "local";
    request_.gpus = 0;
    request_.binds.push_back({work_.path(), work_.path()});
    for (const fs::path& file : {query.file, query.index_file}) {
      if (!file.empty()) request_.binds.push_back({absolute_path(file), absolute_path(file), true});
    }
  }

  [[nodiscard]] analysis::Topology read() const {
    run({"dump"}, query_.file);
    analysis::Topology topology = analysis::read_gmx_dump(work_.path() / "out");
    for (const std::string& text : query_.selections) topology.selections.push_back({select(text)});
    return topology;
  }

 private:
  [[nodiscard]] analysis::AtomList select(const std::string& text) const {
    const std::string subject = "the selection '" + text + "'";
    const fs::path file = work_.path() / "selection.ndx";
    Strings args{"select", "-nobackup", "-on", file, "-select", " " + text};
    if (!query_.index_file.empty()) append(args, {"-n", absolute_path(query_.index_file)});
    run(args, subject);
    const std::vector<analysis::IndexGroup> groups = analysis::read_index_groups(file);
    // gmx names a changing group after its frame, and writes a centre as if it were an atom.
    if (groups.size() != 1 || groups[0].name.ends_with("_f0_t0.000") || is_one_of("of", words(text)) ||
        trim(text).starts_with('[')) {
      fail(
          Fault::usage,
          subject +
              " is not a fixed set of atoms, and only fixed sets work with a .tpr file from so new a GROMACS",
          analysis::not_fixed_hint);
    }
    return groups[0].atoms;
  }

  void run(const Strings& args, const std::string& subject) const {
    const File out(work_.path() / "out", O_WRONLY | O_CREAT | O_TRUNC);
    const File err(work_.path() / "err", O_WRONLY | O_CREAT | O_TRUNC);
    execution::ForegroundCommand foreground{
        .request = request_, .argv = {"gmx", "-quiet"}, .out = out.descriptor(), .err = err.descriptor()};
    append(foreground.argv, args);
    append(foreground.argv, {"-s", absolute_path(query_.file)});
    const int exit_code = execution::run_in_foreground(foreground, world_).exit_code;
    if (exit_code == 0) return;
    const std::string log = read_tail(work_.path() / "err", 1U << 16U);
    const std::string words = analysis::fatal_error_in(log);
    if (words.empty()) {
      fail(Fault::machine, fmt::format("gmx {} ended with exit code {}", args[0], exit_code),
           "name an image with gmx on its PATH, with --image", excerpt_of_file(work_.path() / "err"));
    }
    fail(Fault::usage, subject + ": " + words,
         args[0] == "dump" ? "name the image of the GROMACS that wrote it, with --image; or its module's "
                             "gmx, with --runtime host"
                           : "use the syntax of 'gmx help selections', or name a group");
  }

  const analysis::TopologyQuery& query_;
  const plan::World& world_;
  WorkFolder work_;
  plan::Request request_;
};

void warn_of_alternative_locations(const fs::path& pdb) {
  std::int64_t count = 0;
  for_each_line(pdb, [&](std::string_view line) {
    if ((line.starts_with("ATOM") || line.starts_with("HETATM")) && line.size() > 16 && line[16] == 'B') {
      ++count;
    }
  });
  if (count > 0) {
    warn(fmt::format(
        "{} has {} with a second location, and both count; add 'and not altloc B' to a selection to take one",
        pdb.string(), count_of(count, "atom")));
  }
}

}  // namespace

analysis::Topology read_topology(const analysis::TopologyQuery& query, const GmxChoice& gmx,
                                 const plan::World& world) {
  const std::string name = query.file;
  require_file(query.file);
  if (!query.index_file.empty()) require_file(query.index_file);
  if (!is_one_of(query.file.extension().string(), {".tpr", ".gro", ".pdb", ".g96", ".ent", ".brk"})) {
    fail(Fault::usage, name + ": not a topology that molrun reads", "give a .tpr, or else a .gro or a .pdb");
  }
  const bool is_tpr = query.file.extension() == ".tpr";
  const analysis::TprHeader header =
      is_tpr ? at_place(name,
                        [&] {
                          return analysis::parse_tpr_header(read_head(query.file, 4096),
                                                            fs::file_size(query.file));
                        })
             : analysis::TprHeader{};

  if (query.file.extension() == ".pdb") warn_of_alternative_locations(query.file);
  const TopologyCache cache(query, gmx.image.value_or(""), own_library(bridge_name), world.environment);
  std::optional<analysis::Topology> topology = cache.find();
  if (!topology) {
    topology = analysis::ask_bridge(own_library(bridge_name), query, analysis::year_of(header.release));
    if (!topology) topology = GmxTopologyReader(query, header.release, gmx, world).read();
    cache.store(*topology);
  }
  at_place(name, [&] { analysis::complete(*topology, is_tpr); });
  for (std::size_t i = 0; i < query.selections.size(); ++i) {
    if (!topology->selections[i].atoms.empty()) continue;
    fail(Fault::usage, fmt::format("the selection '{}' has no atom of {}", query.selections[i], name),
         "check the names against that file; capitals count, and 'gmx make_ndx -f' lists what there is");
  }
  return std::move(*topology);
}

}  // namespace molrun::commands
