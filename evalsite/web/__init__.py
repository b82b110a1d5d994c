"""The page shell, and the pages for datasets, jobs and reports."""
