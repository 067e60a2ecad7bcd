"""Turns NVIDIA's real releases into one table of facts, and that table into source files."""
