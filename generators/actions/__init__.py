"""The commands and forms of this app."""
