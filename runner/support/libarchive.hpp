// Calling libarchive, which is loaded when it is first needed. Linked in the usual way, it and all that it
// needs would slow every start of molrun.
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

#include <clocale>

#include "support/error.hpp"

namespace molrun {
inline namespace support {

inline void* libarchive_symbol(const char* name) {
  static void* const library = [] {
    std::setlocale(LC_CTYPE, "C.UTF-8");  // for the entries' names
    return ::dlopen("libarchive.so.13", RTLD_NOW);
  }();
  void* symbol = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (symbol == nullptr) fail(Fault::machine, "libarchive is not installed", "sudo apt install libarchive13");
  return symbol;
}

}  // namespace support
}  // namespace molrun

// The function archive_FUNCTION.
#define LIBARCHIVE(function) \
  reinterpret_cast<decltype(&archive_##function)>(libarchive_symbol("archive_" #function))
