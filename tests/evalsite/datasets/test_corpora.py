"""Small files in each published layout. Their sentences are our own."""

import gzip
import io
import json
import zipfile
from collections import Counter

import pytest

from evalsite.datasets.contents import files_in, read_content
from evalsite.datasets.corpora.reading import Reading, label_meanings
from evalsite.errors import UserError


@pytest.fixture
def read(tmp_path):
    def read(name, content, *labels):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_content(path, Reading(labels=label_meanings(labels)))

    return read


def rows(content, *columns):
    return list(zip(*map(content.table.get, columns), strict=True))


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def daily(split, labels="0 4 \n1 0 0 \n"):
    text = "Tea ? __eou__ Lovely ! __eou__\nGo away . __eou__ Fine . __eou__\n"
    return {f"{split}/dialogues_{split}.txt": text, f"{split}/dialogues_emotion_{split}.txt": labels}


def test_dailydialog_keeps_a_dialogue_whose_labels_do_not_fit_and_says_so(read):
    content = read("validation.zip", zipped(daily("validation")))
    assert rows(content, "dialogue", "text", "emotion", "split") == [
        ("1", "Tea ?", "neutral", "valid"),
        ("1", "Lovely !", "joy", "valid"),
        ("2", "Go away .", "", "valid"),
        ("2", "Fine .", "", "valid"),
    ]
    assert "row 2 has unequal numbers" in content.notes[0]


def test_dailydialogs_whole_download_is_read_once_with_its_splits(read, tmp_path):
    files = {f"daily/{split}.zip": zipped(daily(split)) for split in ("train", "validation", "test")}
    files |= {"daily/dialogues_text.txt": "Tea ? __eou__\n", "daily/dialogues_emotion.txt": "0\n"}
    assert Counter(read("daily.zip", zipped(files)).table["split"]) == {"train": 4, "valid": 4, "test": 4}
    zipfile.ZipFile(tmp_path / "daily.zip").extractall(tmp_path)
    assert [path.name for path in files_in([tmp_path / "daily"])] == [
        "test.zip",
        "train.zip",
        "validation.zip",
    ]


def test_dailydialog_unpacked_finds_its_labels_beside_it(tmp_path):
    zipfile.ZipFile(io.BytesIO(zipped(daily("test")))).extractall(tmp_path)
    [path] = files_in([tmp_path])
    assert read_content(path, Reading()).table["emotion"][:2] == ["neutral", "joy"]


def test_meld_and_cped_are_plain_tables(read):
    meld = read(
        "dev_sent_emo.csv",
        "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\n"
        '1,"Oh, no.",Ann,sadness,negative,0,0\n',
    )
    cped = read(
        "test_split.csv",
        "\ufeffTV_ID,Dialogue_ID,Utterance_ID,Speaker,Sentiment,Emotion,DA,Utterance\n"
        "3,3_000,3_000_000,甲,positive,happy,answer,太好了\n",
    )
    columns = ("dialogue", "speaker", "text", "emotion", "split")
    assert meld.kind == cped.kind == "dialogues"
    assert rows(meld, *columns) == [("0", "Ann", "Oh, no.", "sadness", "valid")]
    assert rows(cped, *columns) == [("3_000", "甲", "太好了", "joy", "test")]


def test_goemotions_labels_a_sentence_only_when_its_labels_agree(read):
    text = 'Thanks, I love it\t15,18\tedaaaa1\n"A ""fine"" mess"\t3\teebbbb2\nOdd but nice\t6,0\teccccc3\n'
    assert read("train.tsv", text).table["emotion"] == ["", "annoyance", ""]
    grouped = read("train.tsv", text, "ekman")
    assert rows(grouped, "text", "emotion")[:2] == [("Thanks, I love it", "joy"), ('A "fine" mess', "anger")]
    assert grouped.notes == ["1 sentence of train.tsv had several emotions and got no label."]


def test_a_lone_system_has_the_whole_name_of_its_file(read):
    content = read("GPT-3.5.csv.gz", gzip.compress(b"post,response,reference\na,b,c\n"))
    assert list(content.responses.systems) == ["GPT-3.5"]


def test_numeric_labels_are_never_guessed(read):
    text = 'text,labels\n"好 开心\n",5\n一般,0\n'
    with pytest.raises(UserError, match="row 2: the emotion is the number 5"):
        read("six_classes.csv", text)
    assert read("six_classes.csv", text, "emods").table["emotion"] == ["joy", "neutral"]
    assert read("six_classes.csv", text, "emods", "0=").table["emotion"] == ["joy", ""]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_nlpcc_xml_of_either_year(read, encoding):
    text = """<?xml version="1.0" encoding="UTF-8"?><Data><weibo id="1" emotion-type="like">
        <sentence opinionated="Y" emotion-1-type="like" emotion-2-type="none">我很喜欢这本书。</sentence>
        <sentence emotion_tag="N">今天是星期三。</sentence>
        <sentence opinionated="Y" emotion-1-type="None">明天再说吧。</sentence>
        <sentence>这一句没有标注。</sentence></weibo></Data>"""
    content = read("sample.xml", text.encode(encoding))
    assert content.table["emotion"] == ["contentment", "neutral", "neutral", ""]
    assert content.table["text"][0] == "我很喜欢这本书。"


def test_weibo_pairs_take_the_label_of_the_response(read):
    pairs = [[["下雨 了", 2, 0], ["真 烦", 3, 0]], [["放假 了", 5, 5], [["真 好", 5, 0], ["哦", 0, 0]]]]
    content = read("dev.json", json.dumps(pairs))
    assert content.kind == "pairs" and "5=joy" in content.notes[0]
    assert rows(content, "post", "reference", "emotion") == [
        ("下雨 了", "真 烦", "disgust"),
        ("放假 了", "真 好", "joy"),
        ("放假 了", "哦", "neutral"),
    ]
    assert read("dev.json", json.dumps(pairs), "3=anger").table["emotion"][0] == "anger"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("toy.txt", "你 吃 饭 了 吗 ？\t吃 了 good food\n"),
        ("toy.json", '[["你 吃 饭 了 吗 ？", "吃 了 good food"]]'),
    ],
)
def test_lccc_loses_the_spaces_between_its_characters(read, name, text):
    assert rows(read(name, text), "dialogue", "text") == [("1", "你吃饭了吗？"), ("1", "吃了good food")]


def test_chat_json_lines_keep_dialogues_apart_even_under_one_id(read):
    lines = [
        {"id": 1, "utterances": ["こんにちは", "どうも"]},
        {"id": 1, "utterances": [{"interlocutor_id": "AB", "text": "寒いですね"}]},
    ]
    content = read("dialogues.jsonl.gz", gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    assert rows(content, "dialogue", "speaker", "text") == [
        ("1", "", "こんにちは"),
        ("1", "", "どうも"),
        ("1 (row 2)", "AB", "寒いですね"),
    ]


def test_chitchat_hides_who_sent_a_message(read):
    turns = [[{"sender": sender, "text": " Hi "}] for sender in ("f3", "09", "f3")]
    content = read("dataset.json", json.dumps({"0" * 36: {"messages": turns}}))
    assert rows(content, "speaker", "text") == [("A", "Hi"), ("B", "Hi"), ("A", "Hi")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("train.zip", zipped(daily("train", "0 4\n")), "2 dialogues and 1 line of labels"),
        ("train.zip", zipped(daily("train", "0 4\n0 9\n")), "row 2: the label '9'"),
        ("other.zip", zipped({"a.csv": "text\na\n"}), "unpack it"),
        ("train.tsv", "Fine\t1\tedaaaa1\nOdd\t28\tedaaaa2\n", "row 2: expected a text, ids from 0 to 27"),
        ("a.xml", "<a>\n<weibo></a>", "row 2: this is not valid XML"),
        ("nrc.txt", "able\tanger\t0\nable\tanticipation\t0\n", "is a lexicon; store it with"),
        ("a.xml", "<a/>", "none of NLPCC's"),
        ("a.json", '[[["a", 0], ["b", 1]], [["a", 0]]]', "row 2: expected"),
        ("a.json", '[[["a", 0], ["b", 7]]]', "the emotion is the number 7"),
        ("a.jsonl", '{"utterances": ["a"]}\n{"utterances": [3]}\n', 'row 2: expected "utterances"'),
        (
            "a.jsonl",
            '{"utterances": ["a"]}\n{"utterances": ["\\ud83d"]}\n',
            "row 2: text holds a NUL or half",
        ),
        ("a.jsonl", '{"utterances": []}\n', "holds no texts"),
        ("a.csv", "text,emotion\n,joy\n", "text column of a.csv is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "zip",
)
def test_a_broken_corpus_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("place", "count"),
    [
        ("dailydialog", 13_118 + 89_862),
        ("goemotions", 43_410 + 5_426 + 5_427),
        ("meld", 13_708),
        ("cped", 38_575),
        ("nlpcc/six_classes.csv", 40_133),
        ("weibo_pairs/eacm_dev.json", 1_000),
        ("japanese/mrmp_chat", 100_680),
    ],
)
def test_the_real_corpora_have_their_published_sizes(shared_data, place, count):
    reading = Reading(labels=label_meanings(["emods"]))
    assert sum(len(read_content(path, reading).table) for path in files_in([shared_data / place])) == count
