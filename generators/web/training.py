"""Curves and sample replies: on a model's page, and live on the page of the job that trains it."""

from pathlib import Path

from django.template.loader import render_to_string

from evalsite.models import Job, TrainedModel
from generators.training.log import TrainingLog
from generators.training.storing import training_folder
from generators.web.curves import chart


def log_panel(folder: Path) -> str:
    log = TrainingLog(folder)
    charts = list(filter(None, (chart(title, logged) for title, logged in log.charts.items())))
    samples = [dict(zip(("post", "emotion", "reply"), sample, strict=True)) for sample in log.samples]
    return render_to_string("generators/training_log.html", {"charts": charts, "samples": samples})


def job_panel(job: Job) -> str:
    if job.action != "train" or not job.started:
        return ""
    name = job.options["name"]
    model = TrainedModel.objects.filter(name=name).first() if job.state == Job.State.DONE else None
    return log_panel(model.path if model else training_folder(name))
