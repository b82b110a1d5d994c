from evalsite.errors import UserError
from evalsite.models import TrainedModel
from generators.training.contract import Training
from metrics.emotion import presets
from metrics.training import train_classifier

PRESETS = {name: preset.title for name, preset in presets.PRESETS.items()} | {"paper": "The same as bilstm"}


def train(training: Training) -> TrainedModel:
    if training.data is None:
        raise UserError(f"Name the dataset that {training.name} learns from with --data.")
    return train_classifier(training.name, training.data, training.preset, training.minutes, training.seed)
