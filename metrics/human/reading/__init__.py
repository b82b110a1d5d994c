"""From a table as people keep it to `Judgments`."""
