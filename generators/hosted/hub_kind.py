from evalsite.models import TrainedModel
from evalsite.systems import System
from generators.hosted import model as chat_model
from generators.hosted.prompts import Prompt

SEARCHES = chat_model.SEARCHES


def load(model: TrainedModel) -> System:
    from generators.hosted.hub import HubModel

    stored = model.details
    prompt, sampling = Prompt(**stored["prompt"]), chat_model.Sampling(**stored["sampling"])
    return HubModel(stored["source"]["hub"], stored.get("revision"), prompt, sampling, stored["concurrency"])
