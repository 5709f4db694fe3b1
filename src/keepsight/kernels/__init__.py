"""How kernels are compiled, and the SIMD vector type that they use."""
