"""The long-running processes: the web server, the workers, and `serve`, which looks after them."""
