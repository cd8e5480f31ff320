// How molrun's own cost grows with steps and with waiting runs, and how it compares with another molrun's.
#pragma once

namespace molrun {

// MOLRUN_BENCH_BASELINE may name the other molrun.
void print_scale_tables();

}  // namespace molrun
