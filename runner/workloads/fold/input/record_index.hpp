// Finding a FASTA record by the name that a table uses for it.
#pragma once

#include <algorithm>
#include <map>

#include "support/error.hpp"
#include "workloads/fold/input/input_target.hpp"

namespace molrun::workloads {

// A record is found by its whole name, or by a part of a name such as sp|P69905|HBA_HUMAN.
class RecordIndex {
 public:
  explicit RecordIndex(const InputTargets& records) {
    for (const InputTarget& record : records) {
      by_name_[record.target.name].push_back(&record);
      for (const std::string& part : split(record.target.name, '|')) by_name_[part].push_back(&record);
    }
    by_name_.erase("");
  }

  [[nodiscard]] bool contains(const std::string& name) const { return by_name_.contains(name); }

  // The record, under that name.
  [[nodiscard]] InputTarget at(const std::string& name) const {
    if (!contains(name)) {
      fail(Fault::usage, "no sequence is called '" + printable(name) + "'",
           "use the first word of a header in the FASTA files");
    }
    InputTarget record = *by_name_.at(name).front();
    for (const InputTarget* other : by_name_.at(name)) {
      if (std::ranges::equal(other->chains, record.chains, is_same_molecule, &InputChain::molecule,
                             &InputChain::molecule)) {
        continue;
      }
      fail(Fault::usage, "several sequences are called '" + name + "'", "give each its own name");
    }
    record.target.name = name;
    return record;
  }

 private:
  std::map<std::string, std::vector<const InputTarget*>> by_name_;
};

}  // namespace molrun::workloads
