"""Systems that learn nothing. A metric that they do well on can be gamed."""
