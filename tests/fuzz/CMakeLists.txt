# The parsers, for libFuzzer.
add_executable(molrun_fuzz parsers.cpp)
target_include_directories(molrun_fuzz PRIVATE ..)
# Under a sanitizer Highway asserts, and needs its library to report a failure.
target_link_libraries(molrun_fuzz PRIVATE molrun_doctor hwy -fsanitize=fuzzer)
