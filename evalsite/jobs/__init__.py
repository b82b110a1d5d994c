"""Long work, run by Celery workers. The job row is the truth; a message carries only its id."""
