// node-check with real PyTorch, GROMACS and Slurm. A wrong answer comes from a faulty program on PATH.
#include "helpers/machines.hpp"
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

class NodeCheck : public SystemTest {
 protected:
  void SetUp() override { NEED(is_installed("gmx"), "GROMACS"); }

  // GROMACS, with the CPU for a GPU. `fault` is shell text that runs first, and may change the arguments.
  void use_programs(const std::string& fault) {
    fs::permissions(write("bin/gmx", "#!/bin/bash\n" + fault + R"(
exec /usr/bin/gmx "${@/#gpu/cpu}")"),
                    fs::perms::all);
    write_link(path() / "bin/python3", source_folder() / "tests/stand_in/python3");
    env["PATH"] =
        (path() / "bin:").string() + variable(env.contains("PATH") ? env : own_environment(), "PATH");
  }

  // Gives mdrun a crystal whose .mdp file has this line too.
  static std::string with_setting(const std::string& line) {
    return R"(if [[ $2 == mdrun ]]; then r=inputs/recipe/node-check; { cat $r/salt.mdp; echo ')" + line +
           R"('; } > $$.mdp; /usr/bin/gmx grompp -f $$.mdp -p $r/salt.top -c salt/crystal.gro -po $$-out -o $$.tpr; )"
           R"(set -- "${@/salt\/crystal.tpr/$$.tpr}"; fi)";
  }

  Output check(Strings args) {
    args.insert(args.begin(),
                {"run", "node-check", "--runtime", "host", "--out", "out", "--tolerance", "100"});
    return molrun(args);
  }

  Strings rows_of(const std::string& title) {
    Strings rows;
    for (const Section& section : status().sections) {
      if (section.title != title) continue;
      for (const Strings& row : section.table.rows) rows.push_back(join(row, " | "));
    }
    return rows;
  }
};

TEST_F(NodeCheck, EachWrongAnswerOfTheCpuIsReportedAndAResumeChecksAgain) {
  use_programs("if [[ ! -e ../repaired ]]; then " + with_setting("epsilon-r = 1.001") + "; fi");
  env["FAULT"] = R"(right = torch.Tensor.__matmul__
def wrong(a, b):
    product = right(a, b)
    product[500, 7] += 1
    return product
torch.Tensor.__matmul__ = wrong)";
  const Output output = check({"--gpus", "0"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err,
              HasSubstr("error: CPU, PyTorch: a product of two matrices of whole numbers is not"));
  for (const std::string& text : {output.out, read("out/report.html"), read("out/run.json")}) {
    EXPECT_THAT(text,
                AllOf(HasSubstr("is not the known one"), HasSubstr("kJ/mol, and not -1620858 within 810"),
                      HasSubstr("no GPU was checked")));
  }
  EXPECT_THAT(rows_of("Devices"), ElementsAre("CPU | FAIL | FAIL | ok"));
  EXPECT_EQ(text_in(status().metrics, "verdict"), "fail");

  write("repaired", "");
  EXPECT_TRUE(exits(1, molrun({"resume", "out"})));
  EXPECT_THAT(rows_of("Devices"), ElementsAre("CPU | FAIL | ok | ok"));
}

TEST_F(NodeCheck, AWrongACrashedAndAMissingGpuHideNoOther) {
  use_gpus(3);
  env["ROCM_PATH"] = build_folder() / "stand-in";
  for (const char* address : {"01", "02", "03", "04"}) {
    write(std::string("root/sys/bus/pci/devices/0000:") + address + ":00.0/uevent", "PCI_ID=1002:738C\n");
  }
  // A force that no potential accounts for.
  use_programs("if [[ $ROCR_VISIBLE_DEVICES == 2 ]]; then " + with_setting("electric-field-x = 5 0 0 0") +
               "; fi");
  env["FAULT"] = "if visible == '1': os.abort()";
  EXPECT_TRUE(exits(1, check({"--expect-gpus", "4"})));
  EXPECT_THAT(rows_of("Failed"), ElementsAre(HasSubstr("the node has 3 GPUs, and not 4"),
                                             HasSubstr("0000:04:00.0 is on the PCI bus"),
                                             HasSubstr("GPU 1 | PyTorch | exit code 134 (SIGABRT)"),
                                             HasSubstr("GPU 2 | GROMACS | the forces are wrong")));
  EXPECT_THAT(rows_of("Devices"), ElementsAre(testing::EndsWith("GB/s | ok | ok | ok"),
                                              "GPU 1 | 0000:02:00.0 | FAIL | - | - | - | - | - | ok | ok",
                                              testing::EndsWith("GB/s | ok | FAIL | ok")));
  const Record record = status();
  const StepRecord& sum = *find_named(record.steps, "all-reduce");
  EXPECT_EQ(sum.status, Status::succeeded);
  EXPECT_EQ(variable(sum.env, "ROCR_VISIBLE_DEVICES"), "0,2");
}

TEST_F(NodeCheck, AHungProgramFailsItsCheck) {
  use_programs("[[ $2 != genconf ]] || exec sleep 600");
  EXPECT_TRUE(exits(1, check({"--gpus", "0", "--no-pytorch", "--timeout", "2"})));
  EXPECT_THAT(rows_of("Failed"), Contains("CPU | GROMACS | it gave no answer within 2 s | logs/crystal.log"));
}

TEST_F(NodeCheck, SaysWhatItHasNotCheckedAndNeverFallsBackToTheCpu) {
  use_gpus(0);
  EXPECT_THAT(check({}).err, HasSubstr("--gpus 0"));
  fs::remove_all(path() / "root");
  for (const int gpu : {0, 1}) add_gpu(path() / "root", gpu, mi355x);
  env["ROCM_PATH"] = build_folder() / "stand-in";  // too old for this GPU
  const Output output = check({"--gpus", "1", "--no-pytorch", "--no-gromacs"});
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.out,
              AllOf(HasSubstr("not checked: GPU 1, PyTorch, GROMACS"), HasSubstr("there is no HIP runtime")));
}

TEST_F(NodeCheck, AGpuThatSlurmCountsAndTheNodeLacksFailsIt) {
  use_cluster();
  if (cannot_go_on()) return;
  env["MOLRUN_SITE"] = "slurm";
  use_gpus(2);
  env["ROCM_PATH"] = build_folder() / "stand-in";
  EXPECT_TRUE(exits(1, check({"--no-pytorch", "--no-gromacs", "--nodelist", "n2"})));
  EXPECT_THAT(rows_of("Failed"), ElementsAre(HasSubstr("the run was given 8 GPUs, but finds only 2")));
  EXPECT_THAT(rows_of("Devices"), ElementsAre(testing::EndsWith("ok"), testing::EndsWith("ok")));
  EXPECT_THAT(status().headline, testing::StartsWith("n2 fails"));
}

TEST_F(NodeCheck, APartitionGetsAJobOnEachNodeAndOneTable) {
  use_cluster(
      R"(NodeName=n3 NodeHostname=localhost NodeAddr=127.0.0.1 Port=26820 State=DRAIN Reason="bad DIMM"
PartitionName=new Nodes=n1,n2,n3)");
  if (cannot_go_on()) return;
  env["MOLRUN_SITE"] = "slurm";
  use_programs("if [[ $SLURMD_NODENAME == n2 && ! -e ../../../repaired ]]; then " +
               with_setting("epsilon-r = 1.001") + "; fi");
  EXPECT_THAT(check({"--sweep", "node=n[1-4]", "--partition", "new"}).err, HasSubstr("has no node 'n4'"));
  EXPECT_THAT(check({"--sweep", "node=n3", "--partition", "new"}).err, HasSubstr("no node takes jobs: n3"));
  EXPECT_THAT(molrun({"plan", "node-check", "--sweep", "node=n[1,2]", "--script", "--runtime", "host"}).out,
              AllOf(HasSubstr("--nodelist=n1"), HasSubstr("--nodelist=n2"), HasSubstr("--gres=gpu:8")));

  const Output output =
      check({"--sweep", "node=all", "--partition", "new", "--gpus", "0", "--cpus", "1", "--no-pytorch"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.out, HasSubstr("1 of 3 nodes passed; failed: n2; not checked: n3"));
  EXPECT_THAT(rows_of("Nodes"),
              ElementsAre(HasSubstr("n1 | 0 | pass"),
                          AllOf(HasSubstr("n2 | 1 | fail"), HasSubstr("the energy of the salt crystal")),
                          AllOf(HasSubstr("n3 |  | not checked"), HasSubstr("bad DIMM"))));
  write("repaired", "");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(text_in(status().metrics, "nodes_passed"), "n1,n2");
  EXPECT_THAT(molrun({"doctor", "--runtime", "host", "--bundle", "b.json"}).err,
              AllOf(HasSubstr("this is a login node"), HasSubstr("srun --gres=gpu:")));
  EXPECT_THAT(read("b.json"),
              AllOf(HasSubstr("gpu:mi355x:8"), HasSubstr("select/cons_tres"), Not(HasSubstr("DIMM"))));

  ASSERT_TRUE(
      exits(0, capture(command(words("scontrol create reservation ReservationName=repair StartTime=now "
                                     "Duration=10 Users=root Nodes=n2 Flags=MAINT,IGNORE_JOBS")))));
  const auto script = [&](const std::string& more) {
    return molrun(words("plan node-check --sweep node=all --script --runtime host " + more));
  };
  ASSERT_TRUE(eventually([&] { return contains(capture(command({"sinfo"})).out, "maint"); }));
  EXPECT_THAT(script("").err, HasSubstr("leaves out n2 (maint)"));
  EXPECT_THAT(script("--reservation repair").out,
              AllOf(HasSubstr("--nodelist=n2"), Not(HasSubstr("--nodelist=n1"))));
}

}  // namespace
}  // namespace molrun
