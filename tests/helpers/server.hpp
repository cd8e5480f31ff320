// unreliable_server.py, on loopback, for the files of a sandbox.
#pragma once

#include <fcntl.h>

#include "helpers/sandbox.hpp"

namespace molrun {

// An HTTP server on loopback that serves a sandbox's files and can misbehave on request, to test downloads.
class TestServer {
 public:
  explicit TestServer(const Sandbox& sandbox)
      : sandbox_(sandbox),
        process_(sandbox.command({"python3", source_folder() / "tests/helpers/unreliable_server.py"}),
                 {.out = File(sandbox / "port", O_WRONLY | O_CREAT).descriptor(),
                  .err = File(sandbox / "requests", O_WRONLY | O_CREAT).descriptor()}) {
    eventually([&] { return sandbox.read("port").ends_with('\n') || process_.poll(); });
  }

  ~TestServer() {
    process_.signal(SIGKILL);
    process_.wait();
  }

  [[nodiscard]] std::string url(const std::string& manner, const std::string& file) const {
    return "http://127.0.0.1:" + std::string(trim(sandbox_.read("port"))) + "/" + manner + "/" + file;
  }

  [[nodiscard]] std::string requests() const { return sandbox_.read("requests"); }

 private:
  const Sandbox& sandbox_;
  Process process_;
};

}  // namespace molrun
