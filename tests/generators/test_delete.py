import pytest

from evalsite.errors import UserError
from evalsite.models import Run, TrainedModel
from tests.steps import do


def test_a_model_and_its_run_go_separately_and_only_when_confirmed(talk):
    do("train", "canned", "c", "talk")
    do("generate", "c", "talk")
    folder = TrainedModel.named("c").path
    with pytest.raises(UserError, match="--confirm c"):
        do("delete", "c")
    do("delete", "c", confirm="c")
    assert not folder.exists()
    assert (TrainedModel.objects.count(), Run.objects.count()) == (0, 1)
    do("delete", "c", "talk", confirm="c")
    assert not Run.objects.exists()


def test_a_part_of_a_system_stays(talk):
    do("train", "canned", "c", "talk")
    do("train", "emoticons", "smiling", system="c")
    with pytest.raises(UserError, match="went into smiling"):
        do("delete", "c", confirm="c")
