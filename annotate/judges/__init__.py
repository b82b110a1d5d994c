"""Language models as judges. They see what annotators see, and fill nobody's slot."""
