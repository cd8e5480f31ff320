// A list that is kept in a nameless file, so that it takes no memory however long it gets.
#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <span>

#include "support/files.hpp"

namespace molrun {
inline namespace support {

// An append-only list of plain values, stored in a temporary file.
template <typename Item>
class DiskList {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  DiskList() { check(file_ != nullptr); }

  void append(std::span<const Item> items) {
    check(items.empty() ||
          std::fwrite(items.data(), sizeof(Item), items.size(), file_.get()) == items.size());
    size_ += items.size();
  }

  // Visits the items in order. Do not append afterwards, or call this from two threads at once.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    for (std::size_t i = 0; i < size_; ++i) {
      Item item;
      check(std::fread(&item, sizeof item, 1, file_.get()) == 1);
      visit(item);
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  // The deleter that closes the file.
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static void check(bool is_done) {
    if (!is_done) fail_on_file("write to", P_tmpdir, errno);
  }

  std::unique_ptr<std::FILE, Close> file_{std::tmpfile()};
  std::size_t size_ = 0;
};

}  // namespace support
}  // namespace molrun
