from evalsite.models.accounts import SignInLink
from evalsite.models.datasets import Batch, Conversation, Dataset, Post, Response, Run, Sentence
from evalsite.models.jobs import Job
from evalsite.models.trained import TrainedModel

__all__ = [
    "Batch",
    "Conversation",
    "Dataset",
    "Job",
    "Post",
    "Response",
    "Run",
    "Sentence",
    "SignInLink",
    "TrainedModel",
]
