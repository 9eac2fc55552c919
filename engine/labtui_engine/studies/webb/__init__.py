"""The experiments of Webb et al. (2023)."""
