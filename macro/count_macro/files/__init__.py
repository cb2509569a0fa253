"""Templates and parameter files, in and out."""
