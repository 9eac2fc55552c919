PAPERS = ("webb", "shekhar", "pasquali")
"""A folder of presets each, in the order in which they are listed."""
DEFAULT_PRESET = "webb-blindsight"
