#include "doctor/script_images.hpp"

#include "helpers/property.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

TEST(ScriptImages, AreFoundHoweverTheScriptIsWritten) {
  for (const char* script : {"docker run fold/af:2.2",
                             "#!/bin/bash\r\nsudo /usr/bin/docker run --rm -it \\\r\n -v /stor/a:/data -p "
                             "80:80 \\\r\n fold/af:2.2 run.py\r\n",
                             "# docker run old:1\necho docker run other:1\nIMAGE='fold/af'; export "
                             "TAG=2.2\npodman run \"$IMAGE:${TAG}\"",
                             "IMG=${1:-fold/af:2.2}\ntime docker container run -u $(id -u):$(id -g) -w `pwd` "
                             "--ipc=host $IMG 2>&1 | tee log",
                             "OPTS=\"--device /dev/kfd --group-add video\"\nif true; then docker run $OPTS "
                             "-e \"A=b c\" -itv a:/b fold/af:2.2; fi",
                             "alias drun='docker run --network host'\ndrun -v $HOME/x:/x fold/af:2.2",
                             "docker run $EXTRA \"${MOUNTS[@]}\" fold/af:2.2 --flag"}) {
    EXPECT_THAT(images_run_by(script), ElementsAre("fold/af:2.2")) << script;
  }
  EXPECT_THAT(images_run_by("docker run a; docker run 0123456789ab; docker run a"),
              ElementsAre("a:latest", "0123456789ab"));
}

TEST(ScriptImages, WhatOnlyRunningCouldTellIsLeftOut) {
  for (const char* script : {"docker run $(cat image.txt) python3", "docker run $IMAGE /opt/run.py",
                             "docker run fold:$TAG", "docker run -v", "docker pull a:1"}) {
    EXPECT_THAT(images_run_by(script), IsEmpty()) << script;
  }
}

TEST(ScriptImages, AnyTextGivesOnlyPlainReferences) {
  expect_property([] {
    for (const std::string& image : images_run_by("docker run " + *awkward_text())) {
      RC_ASSERT(image.find_first_of("\"\\ \n$") == std::string::npos);
    }
  });
}

}  // namespace
}  // namespace molrun
