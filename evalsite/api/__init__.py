"""The REST API: the actions that the pages offer, for a script with a researcher's token."""
