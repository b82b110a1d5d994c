"""The `evalsite` command, built from the registry of actions."""
