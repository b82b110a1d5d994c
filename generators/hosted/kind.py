"""The two hosted kinds, as `generate` and `chat` see them."""

from evalsite.models import TrainedModel
from evalsite.systems import System
from generators.hosted.endpoint import Endpoint
from generators.hosted.model import Sampling
from generators.hosted.prompts import Prompt

SEARCHES = ("greedy", "nucleus")


def load(model: TrainedModel) -> System:
    stored = model.details
    source, concurrency = stored["source"], stored["concurrency"]
    prompt, sampling = Prompt(**stored["prompt"]), Sampling(**stored["sampling"])
    if "hub" in source:
        from generators.hosted.hub import HubModel

        return HubModel(source["hub"], stored.get("revision"), prompt, sampling, concurrency)
    from generators.hosted.server import ServerModel

    return ServerModel(Endpoint(**source, **stored["access"], concurrency=concurrency), prompt, sampling)
