"""Pure array functions: sampling, gradients, texture and colour."""
