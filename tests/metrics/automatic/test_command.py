import json

import pytest
from sacrebleu import corpus_bleu

from evalsite.errors import UserError
from metrics.actions.score import score


@pytest.fixture
def write(tmp_path):
    def written(name, *lines, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes("\r\n".join([*lines, ""]).encode(encoding))
        return path

    return written


def test_a_file_is_scored_without_storing_anything(cli, write):
    write("replies.csv", "Prompt,Reference,Old,New,Emotion", "hi,a b,a,a b,happy", "yo,a,b,a,happy")
    write("vectors.txt", "a 1 0", "b 0 1")
    write("words.csv", "word,emotion", "b,joy")
    write("metrics.py", "raise SystemExit('the user has a module of this name')")
    done = cli(
        "score", "replies.csv", "--vectors", "vectors.txt", "--lexicon", "words.csv", "--format", "json"
    )
    report = json.loads(done.stdout)
    assert report["systems"]["New"]["embedding_average"]["value"] == pytest.approx(1)
    assert report["systems"]["Old"]["emotion_w"].keys() == {"value", "ci95", "n", "signature"}
    assert {"metric", "a", "b", "p", "p_holm"} <= report["comparisons"][0].keys()
    assert not cli.home.exists()


def test_line_files_are_scored_as_sacrebleu_does(write):
    responses, references = (
        ["the cat sat on the mat .", ""],
        [["a cat sat on the mat", "no"], ["the cat sat", "yes"]],
    )
    files = [write(f"{run}/out.txt", *responses) for run in ("one", "two")]
    report = score(
        files, reference=[write(f"ref{number}", *lines) for number, lines in enumerate(references)]
    )
    assert list(report["systems"]) == ["one/out.txt", "two/out.txt"]
    assert report["systems"]["one/out.txt"]["bleu"]["value"] == corpus_bleu(responses, references).score


def test_files_of_unequal_length_are_refused_with_both_counts(write):
    with pytest.raises(UserError, match=r"ref\.txt has 2 lines but out\.txt has 3"):
        score([write("out.txt", "a", "b", "c")], reference=[write("ref.txt", "a", "b")])


def test_blank_lines_after_the_last_text_are_no_posts(write):
    report = score([write("out.txt", "a", "", "", "")], reference=[write("ref.txt", "a", "b", "")])
    assert report["systems"]["out"]["length"]["n"] == 2


def test_emotions_can_come_in_a_file(write):
    lines, lexicon = (
        write("out.txt", "glad", "glad"),
        write("words.csv", "word,emotion", "glad,joy", "mad,anger"),
    )
    report = score(
        [lines], reference=[lines], emotion=write("emotions.txt", "Happy", "anger"), lexicon=lexicon
    )
    assert report["systems"]["out"]["emotion_w"]["value"] == 0.5


def test_chinese_headers_in_gb18030(write):
    path = write(
        "回复.csv",
        "帖子,生成的句子,参考",
        "今天晚上的景色怎么样,月亮和海都好美！,月亮和海都好美！",
        encoding="gb18030",
    )
    assert score([path], columns=["response=生成的句子"])["systems"]["回复"]["bleu"][
        "value"
    ] == pytest.approx(100)
