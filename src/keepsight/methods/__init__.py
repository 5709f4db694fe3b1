"""The appearance models. Each follows `protocol.Method`, and none knows of another."""
