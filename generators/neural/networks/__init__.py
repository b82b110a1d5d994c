"""One file for each model. They share the encoder and the output layer."""
