import pytest

transformers = pytest.importorskip("transformers")


def test_batches_give_the_cosine_of_mean_states_with_the_best_reference(values, tmp_path):
    import torch

    torch.manual_seed(0)
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abc"]))
    tokenizer = transformers.BertTokenizerFast.from_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=8, **sizes)).eval()
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path)

    def cosine(*texts):
        means = (
            model(**tokenizer(text, return_tensors="pt")).last_hidden_state.mean(dim=1) for text in texts
        )
        return torch.cosine_similarity(*means).item()

    long, longer = "a " * 20, "b " * 21
    found = values([long, "c", "", "a"], [longer, ["a b", "c"], "a", ""], encoder=str(tmp_path))
    assert found["similarity"] == pytest.approx((cosine(long, longer) + 1 + 0) / 3, abs=1e-5)


@pytest.mark.hub
def test_the_default_encoder_sees_a_translation_as_close(values):
    close, far = (
        values([text], ["I love the sunshine."], metrics="similarity")
        for text in ("我喜欢阳光。", "Tax is due.")
    )
    assert close["similarity"] > 0.8 > 0.3 > far["similarity"]
