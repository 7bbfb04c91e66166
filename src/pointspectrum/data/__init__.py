"""Graphs from benchmarks, generators and users' files, and their splits."""
