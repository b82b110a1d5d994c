from collections import Counter

import numpy as np
import pytest

from evalsite.errors import UserError
from generators.neural.batches import epoch_batches
from generators.neural.corpus import prepare
from generators.neural.settings import settings_for
from generators.neural.vocabulary import MARKS
from tests.generators.neural.toys import as_pairs, texts, toy_triples


def prepared(triples, lexicon=None, language="en", emotional=True, **changes):
    settings = settings_for("tiny", changes)
    return prepare(texts(triples), texts(triples[:1]), language, lexicon or {}, settings, emotional=emotional)


def written(corpus, spans):
    return [" ".join(corpus.vocabulary.words[word] for word in text if word) for text in spans.padded().T]


def test_long_posts_keep_their_end_and_long_replies_their_first_sentences():
    corpus = prepared(
        [("a b c d e f g", "x. y z! u v w.", "joy"), ("a", "p q r s t u v", "joy")], max_words=6
    )
    assert written(corpus, corpus.train.posts) == ["b c d e f g", "a"]
    assert written(corpus, corpus.train.responses) == ["x . y z !", "p q r s t u"]


def test_the_vocabulary_has_the_most_frequent_words():
    corpus = prepared([("a a a b", "c c", "joy"), ("a", "c d", "joy")], words=2)
    assert corpus.vocabulary.words == [*MARKS, "a", "c"]
    assert written(corpus, corpus.train.responses) == ["c c", "c < unknown >"]


def test_replies_with_unknown_words_can_be_left_out():
    triples = [("a", "a a", "joy"), ("a", "rare a", "joy"), ("seldom", "a", "joy")]
    corpus = prepared(triples, words=1, known_replies_only=True)
    assert written(corpus, corpus.train.responses) == ["a a", "a"]


def test_a_lexicon_word_belongs_to_one_emotion_and_is_not_generic():
    lexicon = {"anger": ["wild", "mad", "absent"], "joy": ["wild", "glad", "nice"], "awe": ["so"]}
    triples = [
        ("hi", "so so mad wild", "anger"),
        ("hi", "wild wild wild glad glad nice", "joy"),
        ("hi", "ok", "neutral"),
    ]
    vocabulary = prepared(triples, lexicon, lexicon_words=2).vocabulary
    assert vocabulary.lexicons == {"anger": ["mad"], "joy": ["wild", "glad"], "neutral": []}
    assert set(vocabulary.generic[len(MARKS) :]) == {"hi", "so", "nice", "ok"}


def test_only_a_model_without_emotions_learns_from_unlabelled_pairs():
    triples = [("a", "b", "joy"), ("a", "c", ""), ("a", "d", "joy"), ("a", " ", "joy")]
    assert len(prepared(triples).train) == 2
    assert len(prepared(triples, emotional=False).train) == 3


def test_chinese_is_cut_into_words():
    corpus = prepared([("今天天气很好", "我喜欢大自然。", "joy")] * 2, language="zh")
    assert written(corpus, corpus.train.responses)[0] == "我 喜欢 大自然 。"


def test_without_validation_pairs_some_training_pairs_are_held_out():
    corpus = prepare(texts(toy_triples(100)), texts([]), "en", {}, settings_for("tiny"), emotional=True)
    assert len(corpus.train) + len(corpus.valid) == 100
    assert len(corpus.valid) and not set(corpus.train.posts.starts) & set(corpus.valid.posts.starts)


@pytest.mark.parametrize("triples", [[], [("a", "b", "joy")], [("a", "b", "")] * 5, [("", "", "joy")] * 5])
def test_too_few_pairs_are_refused(triples):
    with pytest.raises(UserError, match="too few pairs"):
        prepared(triples)


def test_an_epoch_has_each_pair_once_in_batches_of_like_length():
    lengths = np.random.default_rng(0).integers(1, 30, 1_003)
    pairs = as_pairs([([4], [4] * length, 0) for length in lengths])
    batches = epoch_batches(pairs, 8, 0, seed=0, epoch=0)
    assert sorted(np.concatenate(batches)) == list(range(1_003))
    assert len(batches) == 126
    assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.15 * lengths.sum()
    assert not np.array_equal(batches[0], epoch_batches(pairs, 8, 0, seed=0, epoch=1)[0])


@pytest.mark.parametrize(("balance", "rare"), [(0, 100), (0.5, 250), (1, 500)])
def test_balance_draws_rare_emotions_more_often(balance, rare):
    pairs = as_pairs([([4], [4], 0)] * 900 + [([4], [4], 1)] * 100)
    drawn = Counter(
        pairs.emotions[np.concatenate(epoch_batches(pairs, 10, balance, seed=0, epoch=0))].tolist()
    )
    assert drawn.total() == 1_000
    assert drawn[1] == pytest.approx(rare, rel=0.06)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hidden": 7}, "hidden cannot be 7"),
        ({"search": "best"}, "'greedy'"),
        ({"batch": 0}, "batch cannot be 0"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with pytest.raises(UserError, match=message):
        settings_for("default", changes)
