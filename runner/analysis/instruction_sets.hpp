// Compiling a plain function a second time, for the processors that have AVX2 and BMI2.
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define MOLRUN_ALSO_WITH_AVX2 __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define MOLRUN_ALSO_WITH_AVX2
#endif
