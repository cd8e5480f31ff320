// The parts of the overhead benchmark that need no peer.
#include "bench/exit_code.hpp"
#include "bench/scale_tables.hpp"

int main() { return molrun::exit_code_of(molrun::print_scale_tables); }
