#include "analysis/trajectory/dynamic_selections.hpp"

#include <sys/mman.h>
#include <sys/socket.h>

#include <array>

#include "analysis/bridge/wire.hpp"
#include "support/error.hpp"

namespace molrun::analysis {

DynamicSelections::DynamicSelections(const fs::path& bridge, const TopologyQuery& query, std::size_t atoms)
    : count_(query.selections.size()), log_(::memfd_create("log", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (log_.descriptor() < 0 || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_on_file("start", bridge, errno);
  }
  socket_.emplace(ends[0]);
  Strings args{"select", query.file, std::to_string(atoms), query.index_file};
  append(args, query.selections);
  {
    const File theirs(ends[1]);
    process_.emplace(bridge_command(bridge, args),
                     SpawnOptions{.in = ends[1], .out = ends[1], .err = log_.descriptor()});
  }
  char first = 0;
  receive(&first, 1);
  if (first == wire::ready) return;
  process_->wait();
  fail(Fault::usage, "a selection that changes with the frame needs atoms that the trajectory does not have",
       "select only molecules that were saved in the trajectory, and use only groups of those molecules");
}

DynamicSelections::~DynamicSelections() {
  socket_.reset();
  process_->wait();
}

std::vector<AtomList> DynamicSelections::evaluate(std::span<const Vec3> positions, const Box& box) {
  const std::lock_guard lock(mutex_);
  const wire::FrameStart start{box, static_cast<std::uint32_t>(positions.size())};
  send(&start, sizeof start);
  send(positions.data(), positions.size_bytes());
  std::vector<AtomList> lists(count_);
  for (AtomList& atoms : lists) {
    std::uint32_t size = 0;
    receive(&size, sizeof size);
    if (size > positions.size()) fail_as_ended();
    atoms.resize(size);
    receive(atoms.data(), size * sizeof size);
  }
  return lists;
}

void DynamicSelections::send(const void* data, std::size_t bytes) {
  for (std::string_view rest(static_cast<const char*>(data), bytes); !rest.empty();) {
    const ssize_t sent = ::send(socket_->descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail_as_ended();
    rest.remove_prefix(sent < 0 ? 0 : static_cast<std::size_t>(sent));
  }
}

void DynamicSelections::receive(void* data, std::size_t bytes) {
  for (std::span rest(static_cast<char*>(data), bytes); !rest.empty();) {
    const ssize_t got = ::recv(socket_->descriptor(), rest.data(), rest.size(), 0);
    if (got == 0 || (got < 0 && errno != EINTR)) fail_as_ended();
    rest = rest.subspan(got < 0 ? 0 : static_cast<std::size_t>(got));
  }
}

void DynamicSelections::fail_as_ended() {
  ::shutdown(socket_->descriptor(), SHUT_RDWR);
  process_->wait();
  const std::string log = read_tail("/proc/self/fd/" + std::to_string(log_.descriptor()), 1U << 16U);
  fail(Fault::usage,
       "GROMACS cannot evaluate a selection that changes with the frame: " + fatal_error_in(log),
       "try it with 'gmx select'");
}

}  // namespace molrun::analysis
