// A session is one molrun process's work on a run: the first start, a resume, or a Slurm job.
#pragma once

#include "execution/run_folder.hpp"

namespace molrun::execution {

// One molrun process's work on a run, such as the first start or a resume. It holds the run's folder and the
// record that this process alone may update.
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
