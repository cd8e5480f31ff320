#include "store/image_chain.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

TEST(ImageChain, TheReferenceFollowsTheContentAndNotThePlace) {
  const auto reference = [](const std::string& base, const std::string& containerfile) {
    Scratch scratch;
    scratch.write("containers/app/image.yaml",
                  "format: 1\nname: app\ncontainerfile: Containerfile\nbase: " + base);
    scratch.write("containers/app/Containerfile", containerfile);
    const Catalog catalog({scratch.path()});
    return resolve_image(catalog, catalog.variants("app").front()).front().reference;
  };
  EXPECT_EQ(reference("a:1", "RUN x"), reference("a:1", "RUN x"));
  EXPECT_NE(reference("a:1", "RUN x"), reference("a:1", "RUN y"));
  EXPECT_NE(reference("a:1", "RUN x"), reference("a:2", "RUN x"));
  EXPECT_THAT(complaint_of([&] { reference("app", ""); }), HasSubstr("its own base"));
}

TEST(ImageChain, OnlyARealLoopbackAddressIsLocal) {
  for (const char* reference : {"127.0.0.1:5000/a", "localhost:5000/a:1", "[::1]:5000/a"}) {
    EXPECT_TRUE(is_on_loopback(reference)) << reference;
  }
  for (const char* reference :
       {"127.0.0.1.example/a", "localhost.example/a", "localhost:5000", "a/127.0.0.1"}) {
    EXPECT_FALSE(is_on_loopback(reference)) << reference;
  }
}

}  // namespace
}  // namespace molrun
