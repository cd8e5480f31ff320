#include "analysis/trajectory/libgromacs.hpp"

#include "analysis/bridge/wire.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace molrun::analysis {
namespace {

constexpr int not_loaded = 127;

std::string one_line(std::string_view text) { return printable(join(words(text), " ")); }

Output call(const fs::path& bridge, const Strings& args) {
  if (!is_present(bridge)) return {.exit_code = not_loaded, .err = "it was not there when molrun was built"};
  return capture(bridge_command(bridge, args));
}

void require_success(const Output& output, const std::string& subject) {
  if (output.exit_code == 0) return;
  if (output.exit_code == wire::refused) {
    const Strings parts = split(output.out, '\0');
    fail(Fault::usage, one_line(parts.front()), one_line(parts.back()));
  }
  if (output.exit_code == not_loaded) {
    fail(Fault::machine, subject + ": reading this takes libgromacs, but " + one_line(output.err),
         "install it with its headers, and build molrun again; a tpr with an xtc or trr needs only an image");
  }
  const std::string words = fatal_error_in(output.err);
  fail(Fault::usage, subject + ": GROMACS cannot read it" + (words.empty() ? "" : ": " + words),
       "check that the file is whole, that its extension says what it is, and that its lines do not end in "
       "CR alone");
}

}  // namespace

Command bridge_command(const fs::path& bridge, const Strings& args) {
  Command command{{bridge}, {{"GMX_MAXBACKUP", "-1"}, {"GMX_NO_QUOTES", "1"}}};
  append(command.argv, args);
  return command;
}

std::optional<Topology> ask_bridge(const fs::path& bridge, const TopologyQuery& query, int release_year) {
  Strings args{"topology", query.file, std::to_string(release_year), query.index_file};
  append(args, query.selections);
  const Output output = call(bridge, args);
  if (query.file.extension() == ".tpr" &&
      (output.exit_code == not_loaded || output.exit_code == wire::too_new ||
       contains(fatal_error_in(output.err), "reading tpx file"))) {
    return std::nullopt;
  }
  require_success(output,
                  query.file.string() + (query.index_file.empty() ? "" : " or " + query.index_file.string()));
  auto topology = wire::decode(output.out);
  if (!topology) {
    fail(Fault::machine, bridge.string() + " belongs to another version of molrun", "install molrun again");
  }
  return topology;
}

void convert_frames(const fs::path& bridge, const fs::path& from, const fs::path& to) {
  require_success(call(bridge, {"convert", from, to}), from);
}

// It stands in a frame of dashes, between a block that names the source file and a pointer to the web site.
std::string fatal_error_in(std::string_view log) {
  const std::size_t frame = log.rfind("\nProgram: ");
  const std::size_t start = log.find("\n\n", frame);
  if (start == std::string_view::npos) return "";
  const std::string text = one_line(log.substr(start, log.find("For more information", start) - start));
  return replace_all(text, "Fatal error: ", "");
}

}  // namespace molrun::analysis
