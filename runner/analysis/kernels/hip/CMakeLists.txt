# The GPU's module is built by whichever of hipcc and nvcc is here. molrun itself needs neither.
find_program(HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
find_program(NVCC nvcc PATHS /usr/local/cuda/bin)

# gpu_module(NAME COMPILER FLAGS...)
function(gpu_module name)
  set(file ${PROJECT_BINARY_DIR}/${name}.so)
  list(TRANSFORM MOLRUN_KERNEL_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/runner/ OUTPUT_VARIABLE sources)
  add_custom_command(OUTPUT ${file}
    COMMAND ${ARGN} -std=c++20 -O3 -shared -I${PROJECT_SOURCE_DIR}/runner ${CMAKE_CURRENT_SOURCE_DIR}/module.cpp -o ${file}
    DEPENDS ${sources} cuda/hip/hip_runtime.h
    VERBATIM)
  add_custom_target(${name} DEPENDS ${file})
endfunction()

if(HIPCC AND NOT MOLRUN_GPU_TARGETS)
  foreach(target IN LISTS MOLRUN_USUAL_GPUS)
    execute_process(COMMAND ${HIPCC} --offload-arch=${target} -nogpuinc -fsyntax-only -x hip /dev/null
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      list(APPEND known ${target})
    endif()
  endforeach()
  set(MOLRUN_GPU_TARGETS "${known}" CACHE STRING "The AMD GPUs to build for; by default, all that hipcc knows" FORCE)
endif()

if(HIPCC AND MOLRUN_GPU_TARGETS)
  list(TRANSFORM MOLRUN_GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE targets)
  gpu_module(molrun-hip ${HIPCC} ${targets} -fPIC -Wall $<IF:$<BOOL:${MOLRUN_WERROR}>,-Werror,-Wno-error> -x hip)
  add_dependencies(molrun molrun-hip)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/molrun-hip.so DESTINATION lib/molrun)
endif()

if(NVCC)
  gpu_module(molrun-cuda ${NVCC} -arch=all-major -Xcompiler=-fPIC
             -I${CMAKE_CURRENT_SOURCE_DIR}/cuda -x cu)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/molrun-cuda.so DESTINATION lib/molrun OPTIONAL)
endif()

# It needs no library but C++'s own, so that it can be taken to the machine that has the GPU.
add_executable(molrun-gpu-check check.cpp)
target_link_libraries(molrun-gpu-check PRIVATE molrun_analysis -Wl,--as-needed)
add_dependencies(molrun molrun-gpu-check)
install(TARGETS molrun-gpu-check DESTINATION lib/molrun)
