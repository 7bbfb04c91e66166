"""Cluster, link and classify: split, then fit, then score."""
