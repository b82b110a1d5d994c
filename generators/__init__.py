"""Every kind of dialogue system, its training and its runs."""
