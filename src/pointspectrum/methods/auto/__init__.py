"""PointSpectrum that sets itself up."""
