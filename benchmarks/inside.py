"""The parts of `benchmarks.interfaces` that run inside an installation, by `evalsite shell`."""

import time
from random import Random

from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver
from django.utils import timezone

from annotate.models import Annotator, Item, Judgment
from evalsite import bulk
from evalsite.accounts.links import first_owner
from evalsite.models import ApiToken

PAGES = [
    "/",
    "/datasets/",
    "/datasets/d/",
    "/datasets/d/responses/",
    "/datasets/d/responses/?q=zzz",
    "/datasets/d/responses/?emotion=joy",
    "/datasets/d/responses/?order=-bleu",
    "/datasets/d/responses/?order=disagreement",
    "/systems/",
    "/systems/d/",
    "/systems/d/chat/",
    "/studies/",
    "/studies/d/",
    "/studies/d/annotators/",
    "/studies/d/remarks/",
    "/studies/d/report/",
    "/studies/d/preview/",
    "/jobs/",
    "/do/score/",
    "/do/study-create/",
    "/protocols/",
    "/account/",
    "/api/datasets/d",
    "/api/datasets/d/responses",
    "/api/jobs",
    "/api/study/list",
]


def simulate_judgments() -> None:
    random, now = Random(0), connection.ops.adapt_datetimefield_value(timezone.now())
    annotators = list(Annotator.objects.values_list("pk", flat=True))
    rows = [
        (
            item,
            annotator,
            "counted",
            {"content": str(random.randrange(3)), "emotion_fit": str(random.randrange(2))},
            4.0,
            now,
        )
        for item in Item.objects.values_list("pk", flat=True)
        for annotator in annotators
    ]
    bulk.insert(Judgment, ("item", "annotator", "status", "answers", "seconds", "time"), rows)
    Item.objects.update(taken=F("wanted"))
    Annotator.objects.update(answered=len(rows) // len(annotators))


def time_pages() -> None:
    """Prints each path, its first time and its second in milliseconds, and its queries."""
    client = Client(
        headers={"Host": "localhost", "Authorization": f"Bearer {ApiToken.issue(first_owner(), 'timing')}"}
    )
    client.force_login(first_owner(), "django.contrib.auth.backends.ModelBackend")
    for routes in ("evalsite.urls", "evalsite.api.urls"):  # A server loads its code once.
        get_resolver(routes).check()
    for path in PAGES:
        times = []
        for _ in range(2):
            with CaptureQueriesContext(connection) as queries:
                start = time.perf_counter()
                assert client.get(path).status_code == 200, path
                times.append(round(1000 * (time.perf_counter() - start)))
        print(path, *times, len(queries), sep="\t")
