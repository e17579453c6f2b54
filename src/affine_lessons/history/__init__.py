"""Models of patches as they were submitted or shipped, mistakes included."""
