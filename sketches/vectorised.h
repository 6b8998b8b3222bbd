// Marks a loop for the compiler to build once per instruction set; the loader picks one.
#pragma once

// ThreadSanitizer crashes in the loader's resolvers, and arm64's baseline already has vectors.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define SKETCHDB_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define SKETCHDB_VECTORISED
#endif
