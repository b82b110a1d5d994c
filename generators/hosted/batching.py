"""Generating a batch without carrying its finished rows along.

Replies differ in length tenfold, so a plain batch spends most of its time on padding.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

_SHED_AT = 1 / 8
"""The share of finished rows at which copying the cache without them pays."""


def generate_rows(
    network: Any, inputs: Mapping[str, Tensor], most_tokens: int, **options: Any
) -> Iterator[tuple[int, list[int], bool]]:
    """Each row's position, its new tokens and whether it came to an end, as soon as it is done."""
    end_ids = network.generation_config.eos_token_id
    ends = torch.tensor([] if end_ids is None else end_ids, dtype=torch.long, device=network.device)
    continues = not network.config.is_encoder_decoder
    start = inputs["input_ids"].shape[1] if continues else 1
    rows, written = torch.arange(len(inputs["input_ids"]), device=network.device), 0

    def enough_have_ended(sequences: Tensor, scores: Tensor, **_: Any) -> Tensor:
        ended = torch.isin(sequences[:, start:], ends).any(1)
        return (ended.float().mean() >= _SHED_AT).expand(len(ended))

    while len(rows):
        output = network.generate(
            **inputs,
            max_new_tokens=most_tokens - written,
            stopping_criteria=[enough_have_ended],
            return_dict_in_generate=True,
            **options,
        )
        new = output.sequences[:, start:]
        is_end, written = torch.isin(new, ends), new.shape[1]
        done = is_end.any(1) | (written >= most_tokens)
        for row, tokens, at in zip(
            rows[done].tolist(), new[done].tolist(), is_end[done].tolist(), strict=True
        ):
            yield (row, tokens[: at.index(True) + 1], True) if any(at) else (row, tokens, False)
        going = (~done).nonzero().flatten()
        rows, inputs = rows[going], _continuation(inputs, output, going, continues)


def _continuation(
    inputs: Mapping[str, Tensor], output: Any, going: Tensor, continues: bool
) -> dict[str, Any]:
    sequences, mask, cache = output.sequences[going], inputs["attention_mask"][going], output.cache
    if cache is not None:
        cache.reorder_cache(going)
    if continues:
        mask = torch.nn.functional.pad(mask, (0, sequences.shape[1] - mask.shape[1]), value=1)
        texts = {"input_ids": sequences}
    else:
        texts = {"input_ids": inputs["input_ids"][going], "decoder_input_ids": sequences}
    return texts | {"attention_mask": mask, "cache": cache}
