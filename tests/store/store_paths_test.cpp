#include "store/store_paths.hpp"

#include <unistd.h>

#include "helpers/testing.hpp"
#include "host/file_systems.hpp"
#include "host/processes.hpp"
#include "store/store_lock.hpp"

namespace molrun {
namespace {

TEST(StorePaths, UsesAnothersCopyOnlyIfTheOwnerIsTrustedAndNobodyElseCanChangeIt) {
  NEED(::geteuid() == 0, "root, to give files away");
  Scratch scratch;
  const fs::path file = scratch.write("store/61001/images/a.sif", "");
  for (const fs::path& path : {file, file.parent_path(), scratch / "store/61001"}) {
    ASSERT_EQ(::chown(path.c_str(), 61001, 61001), 0);
  }
  StorePaths stores{scratch / "store", scratch / "own"};
  EXPECT_EQ(stores.find("images", "a.sif"), std::nullopt);
  stores.trusted = {"61001"};
  EXPECT_EQ(stores.find("images", "a.sif"), file);
  fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(stores.find("images", "a.sif"), std::nullopt);

  EXPECT_EQ(stores.destination("images"), scratch / "store/root/images");
  fs::rename(scratch / "store/61001", scratch / "store/root");
  EXPECT_EQ(stores.destination("images"), scratch / "own/images");
}

TEST(StoreLock, IsTakenOverFromAHolderThatIsGoneAlongWithItsDrafts) {
  Scratch scratch;
  const ProcessId me = own_process();
  scratch.write(".thing.lock/holder", join({me.host, me.boot_id, std::to_string(me.pid), "1"}, " "));
  const fs::path draft = scratch.write(".thing.lock/work/half", "");
  {
    const StoreLock lock(scratch / "thing", "a thing");
    EXPECT_FALSE(is_present(draft));
    EXPECT_TRUE(is_present(lock.folder()));
  }
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST(Space, IsCheckedWhereTheFolderWouldBe) {
  const Scratch scratch;
  EXPECT_THAT(complaint_of([&] {
                require_space(scratch / "new/folder", std::int64_t{1} << 60U, "image a", "move it");
              }),
              testing::ContainsRegex("image a needs about .* TB in .*, which has .* free"));
}

}  // namespace
}  // namespace molrun
