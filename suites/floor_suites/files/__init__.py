"""Files that users write, read as they were saved. An error names the file, the place and a fix."""

from floor_suites.files.checking import Name, Pattern, Strict, Words, load, validate
from floor_suites.files.reading import read_data, read_text

__all__ = ["Name", "Pattern", "Strict", "Words", "load", "read_data", "read_text", "validate"]
