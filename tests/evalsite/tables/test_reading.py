import os
import threading
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from evalsite.errors import UserError
from evalsite.tables.margins import drop_margins
from evalsite.tables.reading import read_table, table_from
from evalsite.tables.text import read_lines

FIELDS = {"post": ("prompt",), "response": ("reply",), "system": ()}
CLEAN = {"post": ["Hi", "Café?"], "response": ["Yes, I’m here", "No"]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, FIELDS, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'post,response\r\nHi,"Yes, I’m here"\r\nCafé?,No',
        'post,response\rHi,"Yes, I’m here"\rCafé?,No\r',
        "post;response\nHi;Yes, I’m here\nCafé?;No\n",
        "sep=;\npost;response\nHi;Yes, I’m here\nCafé?;No\n",
        "post|response\nHi|Yes, I’m here\nCafé?|No\n",
        " Prompt \tREPLY\nHi\tYes, I’m here\nCafé?\tNo\n",
        'post, response\nHi, "Yes, I’m here"\nCafé?, No\n',
        'Our replies,,,\n,,,\n,post,response,\n,Hi,"Yes, I’m here",\n\n,Café?,No,\n,,,\n',
        ',post,response\n0,Hi,"Yes, I’m here"\n1,Café?,No\n',
        'post,response\nHi,"Yes, I’m here"\npost,response\nCafé?,No\n',
        '```csv\npost,response\nHi,"Yes, I’m here"\nCafé?,No\n```\n',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, text):
    assert read(text).columns == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        '{"post": "Hi", "response": "Yes, I’m here"}\n\n{"response": "No", "post": "Café?"}',
        ' [ {"post": "Hi", "response": "Yes, I’m here"} ,\n{"post": "Café?", "response": "No"} ]\n\n',
        '{"version": 1, "data": [{"post": "Hi", "response": "Yes, I’m here"},\n'
        '{"post": "Café?", "response": "No"}]}',
        '{\n"post": ["Hi", "Café?"],\n"response": ["Yes, I’m here", "No"]}',
        '{"post": {"0": "Hi", "1": "Café?"}, "response": {"0": "Yes, I’m here", "1": "No"}}',
    ],
)
@pytest.mark.parametrize("name", ["file.json", "file.jsonl", "file"])
def test_json_in_any_usual_shape_under_any_ending(read, text, name):
    assert read(text, name).columns == CLEAN


def test_a_key_that_only_late_records_have_is_empty_in_the_others(read):
    table = read('{"post": "a"}\n' * 600 + '{"post": "b", "response": 3.0, "system": null}\n', "file.jsonl")
    assert table["response"] == [""] * 600 + ["3"] and not any(table["system"])


def test_a_lone_record_keeps_its_list_of_turns_as_one_cell(read):
    table = read('{"post": "a", "response": "b", "context": [{"text": "c"}]}', "file.jsonl")
    assert table.columns == {"post": ["a"], "response": ["b"], "context": ['[{"text": "c"}]']}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_western_encodings(read, encoding):
    assert read("post;response\nHi;Yes, I’m here\nCafé?;No\n".encode(encoding)).columns == CLEAN


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "问题,答复\n今天天气怎么样？,月亮和海都好美！\n"),
        ("utf-8-sig", "问题,答复\n今天天气怎么样？,月亮和海都好美！\n"),
        ("cp932", "質問,返事\n今日はいい天気ですね。,そうですね、うれしいです。\n"),
    ],
)
def test_eastern_encodings_with_headers_mapped_by_the_user(read, encoding, text):
    (post, response), row = (line.split(",") for line in text.splitlines())
    table = read(text.encode(encoding), renames=[f"post={post}", f"response={response}"])
    assert table.columns == {"post": [row[0]], "response": [row[1]]}


def test_the_first_accent_may_come_after_megabytes_of_ascii(read):
    assert read("post,response\n" + f"{'a' * 6_000},b\n" * 1_000 + "é,月\n")["response"][-1] == "月"


def test_a_file_that_fits_no_encoding_is_refused_with_its_row(read):
    with pytest.raises(UserError, match="row 22: this is not utf-8 text"):
        read(("post,response\n" + "“I’m here”,月亮和海都好美\n" * 20).encode() + b"caf\xe9,no\n")


@pytest.mark.parametrize("text", ["café", "it’s", "good 😀"])
def test_one_stray_byte_does_not_garble_the_other_rows(read, text):
    content = f"post,response\nhi,{text}\n".encode() + "so,don’t\n".encode("cp1252")
    with pytest.raises(UserError, match=r"row [23]: this is (not )?(UTF|utf)-8"):
        read(content)
    assert read(content, encoding="cp1252")["response"][-1] == "don’t"


def test_untidy_rows_far_down_are_mended_and_keep_their_numbers(read):
    table = read("post,response\n" + "a,b\n" * 2_500 + "\n , \npost,response\nc\n,d\n")
    assert list(table.rows())[-3:] == [("a", "b"), ("c", ""), ("", "d")]
    assert list(table.row_numbers[-3:]) == [2_501, 2_505, 2_506]


@pytest.mark.parametrize(
    ("above", "below", "dropped"),
    [
        ("(id),(text),1-5\n", "", [2]),
        (",,[0 to 100]\n", "", [2]),
        ("", "Total,2,\n", [4]),
        ("", ",Mean,2.5\nSD,,#DIV/0!\n", [5, 4]),
        ("(sighs),(laughs),\n", "3,Total,what?\n", []),
        ("0,text,1\n", "Total,,\n", []),
    ],
)
def test_rows_of_units_and_totals_are_left_out_with_a_note(read, above, below, dropped):
    table = read(f"no,post,score\n{above}1,Hi,2\n2,Bye,3\n{below}")
    rows = len(table)
    assert [int(note.split()[1]) for note in drop_margins(table)] == dropped
    assert len(table) == len(table.row_numbers) == rows - len(dropped)


@pytest.mark.parametrize("name", ["sheet.xls", "sheet.ods"])
def test_older_and_open_workbooks(name):
    table = read_table(Path(__file__).with_name(name), FIELDS)
    assert table.columns == {"post": ["How many?", "月亮", "Sum?"], "response": ["3", "007", "=1+1"]}


def test_unquoted_tabs_keep_their_quotes_and_their_rows(read):
    assert read('post\tresponse\na\t"Well\nb\tI see"\n', "file.tsv")["response"] == ['"Well', 'I see"']
    assert read('post\tresponse\na\t"No" she said\n', "file.tsv")["response"] == ['"No" she said']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "post,response\n", "a header but no rows"),
        ("a.csv", "post,response\n\na,b\nc,d,e\n", "row 4: 3 cells stand under 2 headers"),
        ("a.csv", 'post,response\na,b\nc,"d\ne,f\n', "row 3: a quote is not closed"),
        ("a.csv", "post,Post,response\na,b,c\n", "could each be the post"),
        ("a.csv", "post,response\na,b\nc,d\0\n", "row 3: a NUL"),
        ("a.jsonl", '{"post": "a"}\n{"post": "cut \\ud83d"}\n', "row 2: post holds a NUL or half"),
        ("a.jsonl", '{"post": "a", "\\ud83d": 1}\n', "A header of a.jsonl holds"),
        ("a.jsonl", '{"post": "a"}\n\n{"post": }\n', "row 3: this is not valid JSON"),
        ("a.jsonl", '{"post": "a"}\n7\n', "row 2: this is not a record"),
        ("a.json", '[{"post": "a"}, {"post": "b"}', "row 2: this is not valid JSON"),
        ("a.json", '[{"post": "a"}] [', "goes on after its list"),
        ("a.json", '[{"post": ' + "9" * 5_000 + "}]", "a number is too long"),
        ("a.json", '{"post": ["a"], "response": []}', "differ in length"),
        ("a.json", "[]", "a.json is empty"),
        ("a.csv.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03+\xc8/", "not a whole gzip file"),
        ("a.xlsx", "post,response\n", "not a workbook"),
        ("a.xlsx", b"PK\x03\x04cut", "is damaged"),
    ],
)
def test_a_refusal_names_the_file_the_row_and_the_cause(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(content, name)


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(UserError, match=f"no encoding named {encoding}"):
        read("post\na\n", encoding=encoding)


def test_a_workbook_gives_its_one_sheet_of_data_or_the_one_asked_for(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Ask about the post column")
        sheet = book.add_worksheet("Run 1")
        sheet.write_row(2, 1, ["post", "response"])
        sheet.write_row(3, 1, ["How many?", 3])
        (hidden := book.add_worksheet("Old")).hide()
        hidden.write_row(0, 0, ["post", "response"])
        hidden.write_row(1, 0, ["a", "b"])
    table = read_table(path, FIELDS)
    assert table.columns == {"post": ["How many?"], "response": ["3"]} and table.row_number(0) == 4
    assert read_table(path, FIELDS, sheet="old")["post"] == ["a"]
    with pytest.raises(UserError, match="choose Notes, Run 1 or Old"):
        read_table(path, FIELDS, sheet="Run 2")


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "63")
    threading.Thread(target=pipe.write_text, args=["post,response\na,b\n"]).start()
    assert read_table(pipe, FIELDS).columns == {"post": ["a"], "response": ["b"]}


def test_lines_end_only_at_line_ends_and_empty_ones_count(tmp_path):
    (path := tmp_path / "lines.txt").write_bytes("\ufeffa\u2028b\r\n\nc\x0c\rd\n".encode())
    assert read_lines(path) == ["a\u2028b", "", "c\x0c", "d"]


def test_a_data_frame_has_no_nan_and_no_decimal_point_of_its_own():
    frame = pd.DataFrame({"Prompt": ["a", None], "response": [3, float("nan")]})
    assert table_from(frame, FIELDS).columns == {"post": ["a", ""], "response": ["3", ""]}
