"""Human studies: protocols, assignment, the annotator's pages and study reports."""
