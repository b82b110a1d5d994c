import django.db.models.deletion
from django.db import migrations, models

import annotate.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("evalsite", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Annotator",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("token", models.CharField(default=annotate.models.new_token, max_length=32, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("human", "Human"), ("model", "Model")], default="human", max_length=5
                    ),
                ),
                ("name", models.CharField(default="", max_length=200)),
                ("from_crowd", models.BooleanField(default=False)),
                ("quota", models.PositiveIntegerField(null=True)),
                ("language", models.CharField(default="", max_length=8)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("consenting", "Consenting"),
                            ("practising", "Practising"),
                            ("qualifying", "Qualifying"),
                            ("rating", "Rating"),
                            ("declined", "Declined"),
                            ("screened out", "Screened Out"),
                        ],
                        default="rating",
                        max_length=12,
                    ),
                ),
                ("excluded", models.BooleanField(default=False)),
                ("exclusion_reason", models.TextField(default="")),
                ("consented", models.DateTimeField(null=True)),
                ("practised", models.PositiveIntegerField(default=0)),
                ("failed_attempts", models.PositiveIntegerField(default=0)),
                ("next_round", models.PositiveIntegerField(default=1)),
                ("sent", models.BigIntegerField(default=0)),
                ("holding", models.BooleanField(default=False)),
                ("seen", models.DateTimeField(null=True)),
                ("answered", models.PositiveIntegerField(default=0)),
                ("expected", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("task", "Task"), ("identical", "Identical"), ("check", "Check")],
                        default="task",
                        max_length=9,
                    ),
                ),
                ("round", models.PositiveIntegerField()),
                ("source", models.BigIntegerField()),
                ("post_key", models.TextField()),
                ("emotion", models.TextField()),
                ("context", models.JSONField()),
                ("sides", models.JSONField()),
                ("credits", models.JSONField()),
                ("starts_swapped", models.BooleanField(default=False)),
                ("wanted", models.PositiveIntegerField()),
                ("taken", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="SavedProtocol",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("source", models.TextField()),
            ],
            options={
                "verbose_name": "protocol",
            },
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repeat", models.PositiveSmallIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("leased", "Leased"),
                            ("expired", "Expired"),
                            ("skipped", "Skipped"),
                            ("counted", "Counted"),
                            ("surplus", "Surplus"),
                            ("excluded", "Excluded"),
                        ],
                        default="leased",
                        max_length=8,
                    ),
                ),
                ("swapped", models.BooleanField(default=False)),
                ("answers", models.JSONField(null=True)),
                ("flagged", models.BooleanField(default=False)),
                ("seconds", models.FloatField(null=True)),
                ("time", models.DateTimeField(null=True)),
                (
                    "annotator",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgments",
                        to="annotate.annotator",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.JSONField()),
                ("time", models.DateTimeField()),
                (
                    "judgment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="annotate.judgment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("building", "Building"),
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="building",
                        max_length=8,
                    ),
                ),
                ("protocol_name", models.TextField()),
                ("frozen_protocol", models.TextField()),
                ("language", models.CharField(max_length=8)),
                ("systems", models.JSONField(default=list)),
                ("judgments", models.PositiveIntegerField()),
                ("rounds", models.PositiveIntegerField(default=0)),
                ("details", models.JSONField(default=dict)),
                ("plan", models.JSONField(default=dict)),
                ("invited", models.PositiveIntegerField(default=0)),
                ("erased", models.PositiveIntegerField(default=0)),
                ("closed", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="studies",
                        to="evalsite.dataset",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
            },
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("state", models.BinaryField()),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="looks",
                        to="annotate.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="annotate.study",
            ),
        ),
        migrations.CreateModel(
            name="CrowdLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.CharField(default=annotate.models.new_token, max_length=32, unique=True)),
                ("parameter", models.CharField(max_length=40)),
                ("quota", models.PositiveIntegerField(null=True)),
                ("completion_code", models.CharField(max_length=40)),
                ("screen_out_code", models.CharField(max_length=40)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="crowd", to="annotate.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="annotator",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="annotators",
                to="annotate.study",
            ),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["annotator", "status", "id"], name="annotate_ju_annotat_88a167_idx"),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(fields=("item", "annotator", "repeat"), name="asked_once"),
        ),
        migrations.AddConstraint(
            model_name="look",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_look_per_number"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("taken__lt", models.F("wanted"))),
                fields=["study", "round"],
                name="open_items",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["study", "role", "round"], name="annotate_it_study_i_8c4f8d_idx"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["source"], name="annotate_it_source_494458_idx"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(("taken__lte", models.F("wanted")), ("wanted", 0), _connector="OR"),
                name="at_most_k",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_annotator_per_number"),
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(
                condition=models.Q(("name", ""), _negated=True),
                fields=("study", "kind", "from_crowd", "name"),
                name="one_annotator_per_name",
            ),
        ),
    ]
