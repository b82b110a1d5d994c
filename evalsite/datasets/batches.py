"""All or nothing, without a long transaction: rows are written unseen, then shown at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from evalsite import bulk
from evalsite.datasets.counts import refresh_counts
from evalsite.home import lock
from evalsite.models import Batch, Conversation, Dataset, Post, Response, Run, Sentence


@contextmanager
def changing(dataset: Dataset) -> Iterator[None]:
    """One writer to a dataset at a time. Its counts are refreshed afterwards."""
    with lock(f"dataset-{dataset.pk}"):
        dataset.refresh_from_db(from_queryset=Dataset.including_unfinished.all())
        yield
        refresh_counts(dataset)


@contextmanager
def new_batch(dataset: Dataset, source: str) -> Iterator[Batch]:
    with changing(dataset):
        # Nobody else is writing, so an unfinished batch was left by a process that died.
        for abandoned in dataset.batches.filter(ready=False):
            _discard(abandoned)
        batch = dataset.batches.create(source=source)
        try:
            yield batch
        except BaseException:
            _discard(batch)
            raise
        with transaction.atomic():
            for change in batch.when_ready:
                change()
            batch.ready = dataset.ready = True
            batch.save()
            dataset.save(update_fields=["ready", "language"])


def _discard(batch: Batch) -> None:
    for model in (Response, Run, Post, Sentence, Conversation):
        bulk.delete(model.including_unfinished.filter(batch=batch))
    batch.delete()
