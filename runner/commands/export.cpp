#include "commands/export.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "embedded/export_readme_txt.hpp"
#include "execution/run_index.hpp"
#include "report/html.hpp"
#include "report/terminal.hpp"
#include "runs/run_page.hpp"
#include "schedulers/run_control.hpp"
#include "support/hash.hpp"
#include "support/signals.hpp"
#include "support/zip_writer.hpp"

namespace molrun::commands {
namespace {

constexpr int export_format = 1;
constexpr std::uintmax_t largest_exported = 20'000'000;  // bytes of a result, unless all are asked for

class Exporter {
 public:
  Exporter(const execution::Record& record, const ExportCommand& command, const fs::path& file,
           const fs::path& draft)
      : record_(record), command_(command), top_(file.stem()), zip_(draft), result_{.file = file} {}

  Export pack() {
    add_run_folder();
    add_outside_inputs();
    const run_report::Methods methods = runs::methods_of_run(record_);
    add_text("run/report.html", report::render_html(runs::page_of(record_), record_.folder));
    add_text("methods.txt", methods.paragraph + "\n");
    add_text("references.bib", methods.bibtex);
    add_text(fmt::format(".molrun-export-{}", export_format), "");
    add_text("README.txt", readme());
    zip_.add_text(top_ / "SHA256SUMS", checksums_);
    zip_.close();
    return result_;
  }

 private:
  // sha256sum marks a line whose name has escapes with a backslash.
  void note(const std::string& name, const std::string& digest) {
    const std::string escaped = replace_all(replace_all(name, "\\", "\\\\"), "\n", "\\n");
    checksums_ += fmt::format("{}{}  {}\n", escaped == name ? "" : "\\", digest, escaped);
    ++result_.files;
  }

  void add_text(const std::string& name, const std::string& text) {
    zip_.add_text(top_ / name, text);
    note(name, sha256(text));
  }

  void add_file(const fs::path& name, const fs::path& file, bool is_needed) {
    throw_if_stopped();
    if (const std::uintmax_t bytes = fs::file_size(file);
        bytes > largest_exported && !is_needed && !command_.takes_large_files) {
      return leave_out(name,
                       format_bytes(static_cast<std::int64_t>(bytes)) + "; --all packs such large files too");
    }
    zip_.add_file(top_ / name, file);
    note(name, sha256_of_file(file));
  }

  void leave_out(const fs::path& name, const std::string& why) {
    result_.left_out.rows.push_back({name, why});
  }

  // A link is packed as the file that it leads to, but only within the run.
  void add_run_folder() {
    const fs::path folder = fs::canonical(record_.folder);
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      const fs::path inner = entry->path().lexically_relative(folder);
      const bool is_replaced =
          inner.filename() == "previous" && execution::RunFolder(entry->path().parent_path()).holds_run();
      if (is_replaced) leave_out("run" / inner, "results that later attempts have replaced");
      if (is_replaced || is_draft(*entry) || inner == "report.html") {
        entry.disable_recursion_pending();
      } else if (entry->is_symlink() &&
                 !(entry->is_regular_file() && is_within(fs::canonical(*entry), folder))) {
        leave_out("run" / inner, "a link to " + fs::read_symlink(*entry).string());
      } else if (entry->is_regular_file()) {
        const auto is_own = [](const fs::path& part) {
          return part == "inputs" || part == "state" || part == "run.json";
        };
        add_file("run" / inner, *entry, std::any_of(inner.begin(), inner.end(), is_own));
      }
    }
  }

  // The inputs that the run has read where they lay: scripts, folders and very large files.
  void add_outside_inputs() {
    for (const execution::InputRecord& input : record_.inputs) {
      if (input.path.is_relative() || !record_.request.params.contains(input.name)) continue;
      const fs::path name = fs::path("other-inputs") / input.name / input.path.filename();
      const bool is_dataset = !record_.request.params.at(input.name).starts_with('/');
      if (is_dataset) continue;
      const bool is_intact = fs::is_regular_file(input.path) && sha256_of_file(input.path) == input.sha256;
      const std::int64_t before = result_.files;
      is_intact
          ? add_file(name, input.path, false)
          : leave_out(input.path, "the input '" + input.name + "', which is a folder or has changed since");
      append(reproduce_options_,
             {"--set", input.name + "=" + (result_.files > before ? name.string() : "PATH")});
    }
  }

  [[nodiscard]] std::string readme() const {
    Strings reproduce{"molrun", "reproduce", "./run"};
    append(reproduce, reproduce_options_);
    return fmt::format(fmt::runtime(embedded::export_readme_txt), fmt::arg("id", record_.id),
                       fmt::arg("recipe", record_.recipe.name), fmt::arg("status", to_text(record_.status)),
                       fmt::arg("headline", record_.headline), fmt::arg("version", record_.molrun),
                       fmt::arg("command", shell_line({reproduce})),
                       fmt::arg("command_line", shell_line({record_.request.command_line.args})),
                       fmt::arg("left_out", report::render_table(result_.left_out)));
  }

  const execution::Record& record_;
  const ExportCommand& command_;
  fs::path top_;  // the one folder in the zip file
  ZipWriter zip_;
  Export result_;
  std::string checksums_;
  Strings reproduce_options_;
};

}  // namespace

Export export_run(const ExportCommand& command, const plan::World& world) {
  const execution::Record record =
      schedulers::observe(execution::RunIndex(world.environment).find(command.run));
  if (execution::is_live(record.status)) {
    fail(Fault::usage, "run " + record.id + " is still going, so its files are changing",
         "export it once it has ended");
  }
  fs::path file = absolute_path(command.file.value_or("."));
  if (fs::is_directory(file)) file /= record.folder.filename().string() + ".zip";
  if (lower_case(file.extension().string()) != ".zip") {
    fail(Fault::usage,
         "--out: molrun writes a zip file, and " + file.filename().string() + " is not named like one",
         "give a name that ends in .zip");
  }
  if (is_present(file)) fail(Fault::usage, file.string() + ": already exists", "give --out a new name");
  hold_signals();
  const WorkFolder work(file.parent_path());
  const fs::path draft = work.path() / file.filename();
  Export result = Exporter(record, command, file, draft).pack();
  flush_to_disk(draft);
  fs::rename(draft, file);
  return result;
}

}  // namespace molrun::commands
