"""The games that come with probkit. Each is one folder, and the toolkit finds it through this list alone."""

BUILT_IN = ("qin", "herz")
