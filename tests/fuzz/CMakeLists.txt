# The parsers, for libFuzzer.
add_executable(molrun_fuzz parsers.cpp)
target_include_directories(molrun_fuzz PRIVATE ..)
target_link_libraries(molrun_fuzz PRIVATE molrun_doctor -fsanitize=fuzzer)
