"""Compiles the built-in kernels to PTX, and checks that it assembles."""
