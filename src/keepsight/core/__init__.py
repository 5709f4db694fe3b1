"""Plain values and small tools that every layer uses."""
