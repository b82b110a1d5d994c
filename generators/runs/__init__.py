"""A run: the requests that it makes, the replies so far, and how they are stored."""
