"""The tool-call suite: puts a plugin's cases to the model, grades the replies, and makes events."""
