from evalsite.models.accounts import ApiToken, Researcher, SignInLink
from evalsite.models.datasets import Batch, Conversation, Dataset, Post, Response, Run, Sentence
from evalsite.models.jobs import Job, Worker
from evalsite.models.trained import TrainedModel

__all__ = [
    "ApiToken",
    "Batch",
    "Conversation",
    "Dataset",
    "Job",
    "Post",
    "Researcher",
    "Response",
    "Run",
    "Sentence",
    "SignInLink",
    "TrainedModel",
    "Worker",
]
