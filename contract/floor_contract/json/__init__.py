"""From text to JSON values: where each ends, exact numbers, and half surrogate pairs."""
