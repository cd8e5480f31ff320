// One molrun's turn at a run: the first, or a resume.
#pragma once

#include "execution/run_folder.hpp"

namespace molrun::execution {

// A run's folder and its record, in the hands of the one molrun that may change them.
struct Session {
  RunFolder run;
  int number = 0;
  Record record;  // as far as the session knows it; what became of each attempt is in the attempt's own files
  std::function<void(const RunFolder&)> publish;  // rebuilds the summaries, such as run.json

  void save() const {
    run.save_session(number, record);
    publish(run);
  }
};

}  // namespace molrun::execution
