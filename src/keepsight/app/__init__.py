"""The page of `keepsight open`, and the local server behind it."""
