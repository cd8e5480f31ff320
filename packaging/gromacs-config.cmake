# In place of conda-forge's, which names files of its own build, and the library that needs AVX2.
add_library(Gromacs::libgromacs SHARED IMPORTED)
set_target_properties(Gromacs::libgromacs PROPERTIES
  IMPORTED_LOCATION ${CMAKE_PREFIX_PATH}/lib.SSE2/libgromacs.so
  INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_PREFIX_PATH}/include
  INTERFACE_COMPILE_DEFINITIONS GMX_DOUBLE=0)
