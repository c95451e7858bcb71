"""A site's folder: history, results, journal and model versions."""

SETTINGS_NAME = "site.toml"
