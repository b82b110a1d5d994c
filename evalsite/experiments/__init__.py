"""A chain of actions in a TOML file."""
