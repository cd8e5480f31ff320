# The GPU's modules. A Clang of release 20 or later, with its lld, builds them for AMD and for NVIDIA, and needs neither
# ROCm nor CUDA. Without one, hipcc builds AMD's for the GPUs that it knows. molrun itself needs neither.
set(MOLRUN_CLANG "" CACHE FILEPATH "The Clang that compiles the GPU's kernels")
find_program(HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)

# Release 0.1.0 left the targets that its hipcc knew in the cache.
get_property(origin CACHE MOLRUN_GPU_TARGETS PROPERTY HELPSTRING)
if(origin MATCHES "hipcc knows")
  unset(MOLRUN_GPU_TARGETS CACHE)
endif()
set(MOLRUN_GPU_TARGETS "" CACHE STRING "The AMD GPUs to build for; by default, the Instinct GPUs")

# gpu_module(FILE COMPILER FLAGS...)
function(gpu_module file)
  list(TRANSFORM MOLRUN_KERNEL_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/runner/ OUTPUT_VARIABLE sources)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${file}
    COMMAND ${ARGN} -Wall -Wextra $<IF:$<BOOL:${MOLRUN_WERROR}>,-Werror,-Wno-error> -I${PROJECT_SOURCE_DIR}/runner
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip -o ${PROJECT_BINARY_DIR}/${file}
    DEPENDS ${sources}
    VERBATIM)
  get_filename_component(name ${file} NAME_WE)
  add_custom_target(${name} DEPENDS ${PROJECT_BINARY_DIR}/${file})
  add_dependencies(molrun ${name})
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION lib/molrun)
endfunction()

set(targets ${MOLRUN_GPU_TARGETS})
if(MOLRUN_CLANG)
  set(compiler ${MOLRUN_CLANG})
  if(NOT targets)
    set(targets ${MOLRUN_USUAL_GPUS})
  endif()
  # NVIDIA's driver compiles this PTX for any GPU since Pascal.
  gpu_module(cuda-kernels.ptx ${compiler} -xcuda ${MOLRUN_KERNEL_FLAGS} -S --offload-arch=sm_60 --cuda-feature=+ptx60
             -Wno-unknown-cuda-version)
elseif(HIPCC)
  set(compiler ${HIPCC} --genco)
  if(NOT targets)
    foreach(target IN LISTS MOLRUN_USUAL_GPUS)
      execute_process(COMMAND ${HIPCC} --offload-arch=${target} -nogpuinc -fsyntax-only -x hip /dev/null
                      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
      if(NOT failed)
        list(APPEND targets ${target})
      endif()
    endforeach()
  endif()
endif()
if(compiler AND targets)
  list(TRANSFORM targets PREPEND --offload-arch=)
  gpu_module(hip-kernels.hsaco ${compiler} ${MOLRUN_HIP_FLAGS} ${targets})
endif()

add_executable(molrun-gpu-check ${PROJECT_SOURCE_DIR}/runner/store/gpu_check/main.cpp)
target_link_libraries(molrun-gpu-check PRIVATE molrun_store)
add_dependencies(molrun molrun-gpu-check)
install(TARGETS molrun-gpu-check DESTINATION lib/molrun)
