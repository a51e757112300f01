"""Reading the rewrites out of a message, as its reader would."""

import re


def rewrites_in(message):
    """Each rewrite that a refusal or warning lists."""
    parts = re.split(r"(?:Write instead|write):\n", str(message))
    return [line.strip().split("    ")[0] for line in parts[1].splitlines()] if len(parts) > 1 else []
