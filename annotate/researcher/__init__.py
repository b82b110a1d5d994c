"""The pages on which researchers build, watch and steer studies."""
