#include "fuzz/parsers.hpp"

#include <fstream>

#include "analysis/fold/fold.hpp"
#include "analysis/fold/job_zip.hpp"
#include "analysis/formats/alignment.hpp"
#include "analysis/formats/gmx_text.hpp"
#include "analysis/formats/mdlog.hpp"
#include "analysis/formats/pickle.hpp"
#include "analysis/formats/tpr.hpp"
#include "analysis/formats/trajectory_file.hpp"
#include "analysis/msa.hpp"
#include "analysis/simulation/energies.hpp"
#include "catalog/recipe.hpp"
#include "catalog/site.hpp"
#include "catalog/template.hpp"
#include "classes/course.hpp"
#include "helpers/layers.hpp"
#include "host/gpus.hpp"
#include "host/slurm.hpp"
#include "host/slurm_nodes.hpp"
#include "host/snapshot.hpp"
#include "preparation/built_system.hpp"
#include "preparation/ligand_files.hpp"
#include "preparation/mdp_file.hpp"
#include "preparation/preparation.hpp"
#include "preparation/step_inputs.hpp"
#include "runtimes/module_list.hpp"
#include "support/error.hpp"
#include "workloads/fold/input/edits.hpp"
#include "workloads/fold/input/engine_input.hpp"
#include "workloads/fold/input/pair_list.hpp"
#include "workloads/fold/input/sample_sheet.hpp"
#include "workloads/gromacs/build.hpp"

namespace molrun {
namespace {

const fs::path& folder() {
  static const WorkFolder work(fs::temp_directory_path());
  return work.path();
}

fs::path file_of(std::string_view bytes, const fs::path& name = "input") {
  make_folders((folder() / name).parent_path());
  std::ofstream(folder() / name) << bytes;
  return folder() / name;
}

// What those who call a parser rely on.
void promise(bool holds) {
  if (!holds) throw std::logic_error("what was read is not as its header promises");
}

void trajectory(std::string_view bytes) {
  const TrajectoryFile file(file_of(bytes), "input");
  Frame last;
  while (const auto frame = file.frame_after(last)) {
    last = *frame;
    for (const std::size_t wanted : {last.header.atoms / 2, last.header.atoms}) {
      FrameBuffer buffer;  // a new one has no room to spare
      file.read(last, wanted, buffer);
      for (std::size_t i = 0; i < wanted; ++i) promise(std::isfinite(squared(buffer.positions.at(i))));
    }
  }
  if (file.is_cut_after(last)) fail(Fault::usage, "cut short");
}

void energies(std::string_view bytes) {
  for (const EnergyTerm& term : read_energies({file_of(bytes)}).terms) {
    promise(std::isfinite(term.summary.mean) && std::isfinite(term.summary.error.value_or(0)));
  }
}

void structure(std::string_view bytes) {
  std::vector<fs::path> files;
  const PreparationOptions options;
  const MolecularSystem system = prepare_system(file_of(bytes), options, files);
  promise(is_utf8(repair_job(system, options)) &&
          pdb_for_pdb2gmx(system, options.force_field).ends_with("END\n"));
}

void topology(std::string_view bytes) {
  // Not with its includes, which could name any file of this machine.
  promise(count_residues(summarise_topology(parse_topology(std::string(bytes)), false)) >= 0);
}

void pickle(std::string_view bytes) {
  for (const auto& [key, array] : read_pickled_arrays(bytes, {"pae", "ptm"})) {
    promise(array.count() == static_cast<double>(values_of(array).size()));
  }
}

void confidences(std::string_view bytes) {
  const char* name = bytes.starts_with("PK")     ? "input.npz"
                     : bytes.starts_with("\x93") ? "input.npy"
                                                 : "input.json";
  Structure two_chains{.residues = {{}, {.tokens = {1, 1, 1}}}, .molecules = {"A", "B"}, .tokens = {2, 2, 2}};
  Confidences read;
  std::size_t values = 0;
  read_confidences(file_of(bytes, name), two_chains, read,
                   [&](std::span<const float> row) { values += row.size(); });
  promise(values == read.pae_rows * read.pae_rows && read.pair_iptms.size() <= 2);
}

// It is read as a model and as a reference, and the two are compared.
void model(std::string_view bytes) {
  const Structure read = read_structure(file_of(bytes), StructureRole::model);
  promise(read.chains.back().end == read.residues.size() && read.tokens[0] == read.residues.size());
  std::vector<Interface> none;
  const auto accuracy = Reference(folder() / "input").compare(read, none);
  promise(!accuracy ||
          (accuracy->tm_score >= 0 && accuracy->tm_score < 1.001 && std::isfinite(accuracy->rmsd)));
}

void job_zip(std::string_view bytes) {
  const WorkFolder work(folder());
  unpack_job_zip(file_of(bytes), work.path() / "job");
  promise(visible_entries(work.path()).size() == 1);
  find_jobs(work.path());
}

void promise_sound(const InputTarget& input) {
  const Target target = finish_target(input);
  promise(!target.entities.empty() && is_utf8(target.name));
  for (const Entity& entity : target.entities) {
    promise(is_polymer(entity) != entity.sequence.empty() &&
            !find_invalid_letter(entity.sequence, entity.kind));
  }
}

void fasta(std::string_view bytes) {
  std::ranges::for_each(parse_fasta(std::string(bytes), "input").records, promise_sound);
}

InputTargets two_records() {
  const Fasta two = parse_fasta(">a\nMKTAYIAKQR\n>sp|b,1\nWW", "input");
  return {two.records.begin(), two.records.end()};
}

void pair_list(std::string_view bytes) {
  std::ranges::for_each(read_pair_list(file_of(bytes), two_records()), promise_sound);
}

void sample_sheet(std::string_view bytes) {
  std::ranges::for_each(read_sample_sheet(file_of(bytes), {}, AmbiguousAs::question), promise_sound);
}

// A line for each option.
void edits(std::string_view bytes) {
  InputTarget target = complex_of(two_records()[0], two_records()[1]);
  Strings lines = split(bytes, '\n');
  lines.resize(edit_names.size());
  apply_edits(target, {{"mutate", lines[0]},
                       {"range", lines[1].empty() ? "" : "A:" + lines[1]},
                       {"copies", lines[2]},
                       {"ligand", lines[3]}});
  promise_sound(target);
}

void job_file(std::string_view bytes, const char* name) {
  std::ranges::for_each(read_engine_input(file_of(bytes, name)), promise_sound);
}

void alignment(std::string_view bytes) {
  const ComplexAlignment read = read_complex_alignment(file_of(bytes));
  for (const Strings& chain : rows_by_chain(read)) promise(!chain.empty());
  const Strings& rows = read.rows;
  for (const std::string& row : rows) {
    promise(!row.empty() && row.size() == rows[0].size() &&
            row.find_first_not_of("-ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos);
  }
}

void placeholders(std::string_view bytes) {
  const Template text(bytes);
  const std::string filled = text.fill([](const std::string& /*name*/) { return "x"; }).value();
  promise(contains(bytes, "{{") ? filled.size() < bytes.size() : filled == bytes);
}

// The bytes are those of these files, with a ~ between each two.
void sysfs(std::string_view bytes) {
  const std::string kfd = "sys/class/kfd/kfd/";
  const std::string node = kfd + "topology/nodes/1/";
  const std::string card = "sys/class/drm/card0/device/";
  const Strings names{node + "properties",
                      kfd + "topology/nodes/2/properties",
                      node + "gpu_id",
                      node + "mem_banks/0/properties",
                      node + "io_links/0/properties",
                      kfd + "proc/77/vram_5",
                      card + "uevent",
                      card + "current_compute_partition",
                      card + "mem_info_vram_total",
                      card + "mem_info_vram_used",
                      card + "gpu_busy_percent",
                      card + "hwmon/hwmon0/power1_average",
                      "proc/driver/nvidia/gpus/0000:01:00.0/information"};
  Strings contents = split(bytes, '~');
  contents.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) file_of(contents[i], names[i]);
  for (const Gpu& gpu : survey_gpus(folder()).gpus) {
    promise(!describe(gpu).empty() && !unit_name(gpu).empty() && (is_in_use(gpu) || gpu.users.empty()));
  }
}

void slurm_output(std::string_view bytes) {
  const std::string text(bytes);
  for (const NodeGroup& group : parse_sinfo(text)) promise(group.cpus >= 0 && group.gpus >= 0);
  const JobGpus gpus = parse_job_gpus(text);
  promise(gpus.held >= 0 && gpus.requested.value_or(0) >= 0);
  promise(parse_limits(text, text).default_minutes >= 0);
}

void bundle(std::string_view bytes) {
  for (const auto& file : parse_snapshot(std::string(bytes)).files) {
    promise(is_within((folder() / file.first).lexically_normal(), folder()));
  }
}

}  // namespace

const std::map<std::string, void (*)(std::string_view)>& parsers() {
  static const std::map<std::string, void (*)(std::string_view)> all{
      {"alignment", alignment},
      {"bundle", bundle},
      {"class", [](std::string_view bytes) { classes::read_course(file_of(bytes)); }},
      {"confidences", confidences},
      {"dcd", trajectory},
      {"edits", edits},
      {"edr", energies},
      {"fasta", fasta},
      {"gmx-dump", [](std::string_view bytes) { read_gmx_dump(file_of(bytes)); }},
      {"gmx-version", [](std::string_view bytes) { parse_native_build(bytes, "gfx950"); }},
      {"index", [](std::string_view bytes) { read_index_groups(file_of(bytes)); }},
      {"job-json", [](std::string_view bytes) { job_file(bytes, "job.json"); }},
      {"job-yaml", [](std::string_view bytes) { job_file(bytes, "job.yaml"); }},
      {"job-zip", job_zip},
      {"mdlog", [](std::string_view bytes) { read_mdlog(file_of(bytes)); }},
      {"mdp", [](std::string_view bytes) { promise(MdpFile(std::string(bytes), "input").timestep() > 0); }},
      {"model", model},
      {"module-list", [](std::string_view bytes) { parse_module_list(bytes, "gromacs"); }},
      {"molecule",
       [](std::string_view bytes) { promise(!read_molecule_file(file_of(bytes)).atoms.atoms.empty()); }},
      {"nodes", [](std::string_view bytes) { parse_nodes(std::string(bytes), ""); }},
      {"pair-list", pair_list},
      {"pickle", pickle},
      {"placeholders", placeholders},
      {"recipe", [](std::string_view bytes) { load_recipe(file_of(bytes)); }},
      {"sample-sheet", sample_sheet},
      {"site", [](std::string_view bytes) { load_site(file_of(bytes)); }},
      {"slurm", slurm_output},
      {"structure", structure},
      {"sysfs", sysfs},
      {"topology", topology},
      {"tpr", [](std::string_view bytes) { parse_tpr_header(bytes, bytes.size()); }},
      {"trr", trajectory},
      {"xtc", trajectory},
      {"xvg", energies}};
  return all;
}

}  // namespace molrun

// libFuzzer's entry. Any exception but an Error ends it, and so counts as a find.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto parse = molrun::parsers().at(std::getenv("MOLRUN_FUZZ_PARSER"));
  try {
    parse({data, size});
  } catch (const molrun::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
