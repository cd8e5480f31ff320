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

  // Reads the items in order. Do not append afterwards, or read from two threads at once.
  class Reader {
   public:
    explicit Reader(const DiskList& list) : file_(list.file_.get()) {
      check(std::fseek(file_, 0, SEEK_SET) == 0);
    }

    void read(std::span<Item> items) {
      check(std::fread(items.data(), sizeof(Item), items.size(), file_) == items.size());
    }

    Item next() {
      Item item;
      read({&item, 1});
      return item;
    }

   private:
    std::FILE* file_;
  };

  // Visits the items as the rows of a table, `width` at a time. The last row may be shorter.
  template <typename Visit>
  void for_each_row(std::size_t width, const Visit& visit) const {
    Reader reader(*this);
    std::vector<Item> row;
    for (std::size_t done = 0; done < size_; done += width) {
      row.resize(std::min(width, size_ - done));
      reader.read(row);
      visit(std::span<const Item>(row));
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
