"""Main groups and subgroups, ranked within the likely subclasses."""
