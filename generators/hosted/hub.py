"""A transformers model, by name or folder. None of its own code is run."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from evalsite.errors import UserError, cause_of
from evalsite.systems import Messages, Reply, Status
from generators.hosted.batching import generate_rows
from generators.hosted.model import ChatModel, Sampling, finished
from generators.hosted.prompts import Prompt

_SORTED_BATCHES = 8
"""So many batches of prompts are sorted by length together, which leaves little padding."""


class HubModel(ChatModel):
    def __init__(
        self, name: str, revision: str | None, prompt: Prompt, sampling: Sampling, batch_size: int
    ) -> None:
        super().__init__(prompt, sampling)
        self.batch_size = batch_size
        self.tokenizer, self.network = _load(name, revision)
        self.revision = revision or _cached_revision(name)
        self.continues = not self.network.config.is_encoder_decoder
        """Its output begins with its input."""
        self.window = getattr(self.network.config.get_text_config(), "max_position_embeddings", None)
        self.tokenizer.padding_side = "left" if self.continues else "right"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token

    def complete(
        self, prompts: Iterable[tuple[int, Messages]], *, search: str | None = None, seed: int = 0
    ) -> Iterator[tuple[int, Reply]]:
        sampling, waiting = self.sampling.for_search(search), iter(prompts)
        while encoded := [
            (n, self._encode(each)) for n, each in islice(waiting, self.batch_size * _SORTED_BATCHES)
        ]:
            fitting = []
            for number, ids in sorted(encoded, key=lambda entry: len(entry[1])):
                if self.window and len(ids) + sampling.max_tokens * self.continues > self.window:
                    cause = f"the prompt and reply may not fit the model's {self.window:,} tokens"
                    yield number, Reply(cause, Status.FAILED)
                else:
                    fitting.append((number, ids))
            for start in range(0, len(fitting), self.batch_size):
                numbers, batch = zip(*fitting[start : start + self.batch_size], strict=True)
                torch.manual_seed(seed + numbers[0])
                for row, reply in self._generate(list(batch), sampling):
                    yield numbers[row], reply

    def _encode(self, messages: Messages) -> list[int]:
        if self.tokenizer.chat_template:
            return list(
                self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
            )
        return list(self.tokenizer("\n\n".join(message["content"] for message in messages)).input_ids)

    def _generate(self, batch: list[list[int]], sampling: Sampling) -> Iterator[tuple[int, Reply]]:
        inputs = self.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.network.device)
        options = {"do_sample": False, "num_beams": 1, "pad_token_id": self.tokenizer.pad_token_id}
        if sampling.temperature:
            options |= {
                "do_sample": True,
                "temperature": sampling.temperature,
                "top_p": sampling.top_p,
                "top_k": 0,
            }
        try:
            for row, tokens, ended in generate_rows(self.network, inputs, sampling.max_tokens, **options):
                text = self.tokenizer.decode(tokens, skip_special_tokens=True)
                yield (
                    row,
                    finished(text, Status.OK if ended else Status.CUT_OFF, len(batch[row]), len(tokens)),
                )
        except torch.OutOfMemoryError:
            raise UserError("The model ran out of memory; give a smaller --concurrency.") from None


def _load(name: str, revision: str | None) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError:
        raise UserError(
            "A hub model needs transformers; install it with `pip install '.[hub]'` in evalsite's folder."
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    has_gpu = torch.cuda.is_available()
    try:
        config = transformers.AutoConfig.from_pretrained(name, **safely)
        kind: Any = (
            transformers.AutoModelForSeq2SeqLM
            if config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        # In half precision, a reply depends on which others share its batch.
        dtype = "auto" if has_gpu else torch.float32
        network, loading = kind.from_pretrained(name, dtype=dtype, output_loading_info=True, **safely)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
    except (OSError, ValueError) as error:
        if "trust_remote_code" in str(error):
            raise UserError(
                f"{name} needs code of its own, which is never run; serve it, and use --url."
            ) from None
        raise UserError(f"Cannot load {name} ({cause_of(error)[:200].rstrip('.')}); check --hub.") from None
    if loading["missing_keys"]:
        raise UserError(
            f"{name} has no trained weights for writing text; choose a chat or instruction model."
        )
    return tokenizer, network.to("cuda" if has_gpu else "cpu")


def _cached_revision(name: str) -> str | None:
    """The commit of a model that has just been loaded. A folder has none."""
    from huggingface_hub import try_to_load_from_cache

    config = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None
