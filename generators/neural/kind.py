"""The four neural kinds, as `train`, `generate` and `chat` see them."""

from typing import TYPE_CHECKING, Any, get_args

from generators.neural.settings import Search, Settings

if TYPE_CHECKING:
    from evalsite.models import TrainedModel
    from evalsite.systems import System
    from generators.training.contract import Trained, Training

SEARCHES = get_args(Search)
_PRESETS = {
    "default": "For 50,000 to 500,000 pairs: Adam, early stopping, rare emotions drawn more often",
    "paper": "The published settings of Song et al. 2019",
    "small": "Short replies after a minute or two on a CPU",
    "tiny": "Seconds of training, for trying a pipeline",
}
_ABLATIONS = {
    "mle": "EmoDS-MLE: the default without the classification loss",
    "bs": "EmoDS-BS: the default with beam search",
}


def PRESETS(kind: str) -> dict[str, str]:
    return _PRESETS | _ABLATIONS if kind == "emods" else _PRESETS


def TAKES(kind: str) -> set[str]:
    if kind == "seq2seq":
        return {"vectors"}
    return {"vectors", "classifier", "sentences"} | (set() if kind == "emoemb" else {"lexicon"})


def SETTINGS(kind: str) -> dict[str, type]:
    types: dict[str, Any] = {name: field.annotation for name, field in Settings.model_fields.items()}
    if kind != "emods":
        del types["classification_weight"]
    return {name: each if each in (int, float, bool) else str for name, each in types.items()}


def train(training: "Training") -> "Trained":
    from generators.neural.job import train_system

    return train_system(training)


def load(model: "TrainedModel") -> "System":
    from generators.neural.storage import load_responder

    return load_responder(model.path)
