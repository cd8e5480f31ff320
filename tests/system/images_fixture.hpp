// What the tests of images share: a registry on loopback, and images of their own.
#pragma once

#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include "support/hash.hpp"
#include "system/fixture.hpp"

namespace molrun {

// A loopback port that refuses connections for as long as the object lives.
class ReservedPort {
 public:
  ReservedPort() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(::bind(socket_, generic, size), 0);
    ::getsockname(socket_, generic, &size);
    address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort() { ::close(socket_); }

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string address_;
};

// The fixture for tests of pulling, building and sharing container images, with Podman and a local registry.
class Images : public InPodman {
 protected:
  void SetUp() override {
    InPodman::SetUp();
    recipe("steps: [{name: a, run: [touch, made]}]");
  }

  // Podman with the options that molrun gave it in a run.
  Output podman_as_in(const std::string& folder, const Strings& args) {
    const Strings argv = status(folder).steps.at(0).argv;
    Strings call(argv.begin(), std::ranges::find(argv, "run"));
    append(call, args);
    return capture(command(call));
  }

  void remove_image_of(const std::string& folder) {
    EXPECT_TRUE(exits(0, podman_as_in(folder, {"rmi", status(folder).image.reference})));
  }

  // An image in the user's catalog that no earlier test can have built.
  void define_image(const std::string& instructions) {
    write("home/containers/mine/image.yaml",
          "format: 1\nname: mine\ncontainerfile: Containerfile\nbase: debian");
    write("home/containers/mine/Containerfile",
          "ARG BASE\nFROM $BASE\nRUN echo " + random_hex(12) + " > /nonce\n" + instructions);
  }

  void serve_registry() {
    NEED(is_installed("docker-registry"), "docker-registry");
    registry = ReservedPort().address();
    write("registry.yml",
          "version: 0.1\nstorage: {filesystem: {rootdirectory: layers}}\nhttp: {addr: '" + registry + "'}");
    const File log(path() / "registry.log", O_WRONLY | O_CREAT);
    Process& server = server_.emplace(command({"docker-registry", "serve", "registry.yml"}),
                                      SpawnOptions{.out = log.descriptor(), .err = log.descriptor()});
    ASSERT_TRUE(eventually([&] { return contains(read("registry.log"), "listening on") || server.poll(); }));
  }

  void TearDown() override {
    if (server_) server_->signal(SIGTERM);
    if (server_) server_->wait();
    InPodman::TearDown();
  }

  std::string registry;  // its address

 private:
  std::optional<Process> server_;
};

}  // namespace molrun
