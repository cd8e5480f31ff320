# The parsers alone, for libFuzzer. All of molrun would take several times as long to compile with the sanitizers.
set(runner ${PROJECT_SOURCE_DIR}/runner)
file(GLOB sources ${runner}/analysis/formats/*.cpp ${runner}/catalog/*.cpp)
add_executable(molrun_fuzz parsers.cpp ${sources} ${runner}/workloads/alphafold/fasta.cpp ${runner}/host/gpus.cpp
               ${runner}/host/gpu_models.cpp ${runner}/host/machine.cpp ${runner}/host/cores.cpp ${runner}/host/processes.cpp ${runner}/host/sysfs.cpp
               ${runner}/runtimes/module_list.cpp ${runner}/workloads/gromacs/build.cpp)
target_include_directories(molrun_fuzz PRIVATE .. ${PROJECT_BINARY_DIR}/runner)
target_link_libraries(molrun_fuzz PRIVATE molrun_support yaml-cpp z -fsanitize=fuzzer)
