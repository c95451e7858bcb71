"""The Data page: how far each tag can be trusted, and what depends on it."""
