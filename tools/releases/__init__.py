"""Fetches NVIDIA's real releases into a cache outside the source tree."""
