PAPERS = ("webb", "shekhar")
"""A folder of presets each, in the order in which they are listed."""
