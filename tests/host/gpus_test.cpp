#include "host/gpus.hpp"

#include <set>

#include "helpers/machines.hpp"
#include "helpers/testing.hpp"
#include "host/gpu_meter.hpp"
#include "host/visibility.hpp"
#include "report/gpu_table.hpp"

namespace molrun {
namespace {

class Gpus : public testing::Test, public Scratch {
 protected:
  GpuSurvey capture_of(const std::string& name) {
    unpack_capture(name, path());
    return survey_gpus(path());
  }

  void node(int number, const std::string& file, const std::string& text) {
    write(fs::path("sys/class/kfd/kfd/topology/nodes") / std::to_string(number) / file, text);
  }

  template <typename T>
  static std::set<T> distinct(const GpuSurvey& survey, T Gpu::*field) {
    std::set<T> values;
    for (const Gpu& gpu : survey.gpus) values.insert(gpu.*field);
    return values;
  }
};

TEST_F(Gpus, EightMi210InTwoGroups) {
  NEED_SAMPLES();
  const GpuSurvey survey = capture_of("kfd-mi210");
  ASSERT_EQ(survey.gpus.size(), 8);
  for (const Gpu& gpu : survey.gpus) EXPECT_EQ(gpu.render_minor, 128 + gpu.index);
  EXPECT_THAT(distinct(survey, &Gpu::gfx), ElementsAre("gfx90a"));
  EXPECT_THAT(distinct(survey, &Gpu::model), ElementsAre("Instinct MI210"));
  EXPECT_THAT(distinct(survey, &Gpu::vram_bytes), ElementsAre(std::nullopt));
  EXPECT_EQ(distinct(survey, &Gpu::xgmi_group).size(), 2);
  EXPECT_EQ(distinct(survey, &Gpu::physical_id).size(), 8);
  EXPECT_THAT(survey.warnings, IsEmpty());
}

TEST_F(Gpus, SixtyThreePartitionsOfEightMi300x) {
  NEED_SAMPLES();
  const GpuSurvey survey = capture_of("kfd-mi300x-cpx");
  ASSERT_EQ(survey.gpus.size(), 63);
  for (const Gpu& gpu : survey.gpus) EXPECT_EQ(gpu.render_minor, 128 + gpu.index);
  EXPECT_THAT(distinct(survey, &Gpu::gfx), ElementsAre("gfx942"));
  EXPECT_THAT(distinct(survey, &Gpu::partitions), ElementsAre(7, 8));
  EXPECT_THAT(survey.warnings, ElementsAre(HasSubstr("only 7 of the 8 partitions")));
  EXPECT_EQ(distinct(survey, &Gpu::physical_id).size(), 8);
}

TEST_F(Gpus, AnOldKernelGivesNoTarget) {
  NEED_SAMPLES();
  const GpuSurvey survey = capture_of("kfd-vega10");
  EXPECT_EQ(distinct(survey, &Gpu::physical_id).size(), 2);
  EXPECT_THAT(distinct(survey, &Gpu::gfx), ElementsAre("gfx900"));
  EXPECT_THAT(distinct(survey, &Gpu::vram_bytes), ElementsAre(17'163'091'968));
}

TEST_F(Gpus, ACardWithoutTheComputeDriver) {
  NEED_SAMPLES();
  const GpuSurvey survey = capture_of("drm-vega");
  ASSERT_EQ(survey.gpus.size(), 1);
  EXPECT_EQ(survey.gpus[0].reading.busy_percent, 4);
  EXPECT_EQ(survey.gpus[0].reading.vram_used_bytes, 1'490'378'752);
  EXPECT_EQ(survey.gpus[0].vram_bytes, 8'573'157'376);
  EXPECT_THAT(survey.warnings, ElementsAre(HasSubstr("no compute driver")));
}

TEST_F(Gpus, ADamagedNodeIsSkippedWithAWarning) {
  node(0, "properties", "simd_count 0\n");
  node(1, "properties", "simd_count many\ndrm_render_minor 128\n");
  node(2, "properties", "simd_count 4\n");
  node(3, "name", "");
  node(10, "properties", "simd_count 4\ndrm_render_minor 140\ndevice_id 4660\ngfx_target_version 110000\n");
  node(9, "properties", "simd_count 4\ndrm_render_minor 131\n");
  const GpuSurvey survey = survey_gpus(path());
  EXPECT_THAT(survey.warnings, ElementsAre(HasSubstr("1: its properties are damaged"), HasSubstr("2: its"),
                                           HasSubstr("3: its properties are missing")));
  ASSERT_EQ(survey.gpus.size(), 2);
  EXPECT_EQ(survey.gpus[0].render_minor, 131);
  EXPECT_NE(survey.gpus[0].physical_id, survey.gpus[1].physical_id);
  EXPECT_THAT(gpu_table(survey.gpus).rows[1],
              ElementsAre("1", "AMD device 1234", "gfx1100", "-", "-", "-", "-", "-", "-"));
}

TEST_F(Gpus, APartitionHasItsOwnMemoryAndUsersButItsCardsLoad) {
  for (const int part : {0, 1}) {
    node(part, "properties",
         "simd_count 512\ngfx_target_version 90500\ndevice_id 30115\ndomain 1\nlocation_id " +
             std::to_string(0x7500 + part) + "\ndrm_render_minor " + std::to_string(128 + part));
    node(part, "gpu_id", std::to_string(700 + part));
    node(part, "mem_banks/0/properties", "heap_type 1\nsize_in_bytes 154618822656\n");
    node(part, "mem_banks/1/properties", "heap_type 4\nsize_in_bytes 1073741824\n");
  }
  const std::map<std::string, std::string> card{{"uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0001:75:00.0\n"},
                                                {"current_compute_partition", "DPX\n"},
                                                {"current_memory_partition", "NPS2\n"},
                                                {"gpu_busy_percent", "87\n"},
                                                {"mem_info_vram_used", "200000000000\n"},
                                                {"hwmon/hwmon3/power1_input", "912000000\n"}};
  for (const auto& [name, text] : card) write("sys/class/drm/card1/device/" + name, text);
  write("sys/class/kfd/kfd/proc/4242/vram_700", "0\n");
  write("sys/class/kfd/kfd/proc/4242/vram_701", "4096\n");
  const Table table = gpu_table(survey_gpus(path()).gpus);
  EXPECT_EQ(table.rows.at(0).back(), "-");
  EXPECT_THAT(table.rows.at(1), ElementsAre("1", "Instinct MI355X", "gfx950", "0001:75:00.0", "DPX NPS2",
                                            "144.0 GiB", "87%", "912 W", "pid 4242"));
}

TEST_F(Gpus, EachVisibilityVariableRenumbersWhatTheOneBeforeLeft) {
  for (const int index : {0, 1, 2, 3}) add_gpu(path(), index);
  const std::vector<std::pair<Environment, std::vector<int>>> cases{
      {{}, {0, 1, 2, 3}},
      {{{"ROCR_VISIBLE_DEVICES", ""}}, {}},
      {{{"ROCR_VISIBLE_DEVICES", "3,1"}}, {3, 1}},
      {{{"ROCR_VISIBLE_DEVICES", "2,3"}, {"HIP_VISIBLE_DEVICES", "1"}}, {3}},
      {{{"HIP_VISIBLE_DEVICES", "1"}, {"CUDA_VISIBLE_DEVICES", "2"}}, {1}},
      {{{"CUDA_VISIBLE_DEVICES", "0,-1,2"}}, {0}},
      {{{"GPU_DEVICE_ORDINAL", "3"}}, {3}},
      {{{"ROCR_VISIBLE_DEVICES", "2"}, {"CUDA_VISIBLE_DEVICES", "2"}}, {2}}};  // as Slurm sets them
  for (const auto& [variables, expected] : cases) {
    std::vector<int> indices;
    for (const Gpu& gpu : visible_gpus(survey_gpus(path()).gpus, variables)) indices.push_back(gpu.index);
    EXPECT_EQ(indices, expected) << shell_line({.env = variables});
  }
}

TEST_F(Gpus, RocmDoesNotCountOneThatItCannotOpen) {
  for (const int index : {0, 1, 2}) add_gpu(path(), index);
  add_devices(path(), 3);
  fs::remove(path() / "dev/dri/renderD128");
  const std::vector<Gpu> gpus = visible_gpus(survey_gpus(path()).gpus, {{"ROCR_VISIBLE_DEVICES", "1"}});
  EXPECT_EQ(gpus.at(0).render_minor, 130);
  EXPECT_EQ(showing_only(gpus).at("ROCR_VISIBLE_DEVICES"), "1");
}

TEST_F(Gpus, NvidiasAreCountedApartFromAmds) {
  add_gpu(path(), 0);
  for (const int index : {0, 1}) add_nvidia_gpu(path(), index);
  const std::vector<Gpu> gpus = visible_gpus(survey_gpus(path()).gpus, {{"CUDA_VISIBLE_DEVICES", "GPU-a1"}});
  ASSERT_EQ(gpus.size(), 1);
  EXPECT_EQ(gpus[0].index, 2);
  EXPECT_EQ(showing_only(gpus), (Environment{{"CUDA_DEVICE_ORDER", "PCI_BUS_ID"},
                                             {"CUDA_VISIBLE_DEVICES", "1"},
                                             {"ROCR_VISIBLE_DEVICES", ""}}));
}

TEST(GpuMeter, WeighsEachReadingByItsTimeAndBridgesGaps) {
  GpuMeter meter({});
  meter.add({.busy_percent = 20, .vram_used_bytes = 7, .watts = 100}, 1);
  meter.add({.busy_percent = 100, .vram_used_bytes = 5, .watts = 300}, 4);
  meter.add({}, 6);
  const GpuUsage& usage = meter.usage();
  EXPECT_EQ(usage.mean_busy_percent, 80);
  EXPECT_EQ(usage.peak_busy_percent, 100);
  EXPECT_EQ(usage.peak_vram_bytes, 7);
  EXPECT_EQ(usage.joules, 1500);
}

}  // namespace
}  // namespace molrun
