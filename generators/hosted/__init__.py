"""Chat models that were trained elsewhere: on a server, or loaded with transformers."""
