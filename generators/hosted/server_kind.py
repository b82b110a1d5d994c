from evalsite.models import TrainedModel
from evalsite.systems import System
from generators.hosted import model as chat_model
from generators.hosted.endpoint import Endpoint
from generators.hosted.prompts import Prompt

SEARCHES = chat_model.SEARCHES


def load(model: TrainedModel) -> System:
    from generators.hosted.server import ServerModel

    stored = model.details
    endpoint = Endpoint(**stored["source"], **stored["access"], concurrency=stored["concurrency"])
    return ServerModel(endpoint, Prompt(**stored["prompt"]), chat_model.Sampling(**stored["sampling"]))
