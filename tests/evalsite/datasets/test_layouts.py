"""Tables as people keep them must be read as their tidy twins are."""

import pytest

from evalsite.datasets.fields import FIELDS
from evalsite.datasets.importing import import_files
from evalsite.datasets.layouts import context_turns, read_responses
from evalsite.errors import UserError
from evalsite.models import Post
from evalsite.tables.reading import table_from

TIDY = "post,reference,system,response;Hi,Hello,A,a1;Hi,Hello,B,b1;Bye,See you,A,a2;Bye,See you,B,b2"


def read(sheet):
    headers, *rows = (row.split(",") for row in sheet.split(";"))
    return of_records([dict(zip(headers, row, strict=True)) for row in rows])


def of_records(records):
    return read_responses(table_from(records, FIELDS))


@pytest.mark.parametrize(
    ("sheet", "notes"),
    [
        (TIDY.replace("Hi,Hello,B", "Hi ,Hello,B"), 0),
        (TIDY.replace("See you,B", "See  you,B"), 0),
        (TIDY.replace("Hello,B", ",B").replace("See you,B", ",B"), 0),
        (TIDY.replace("Hi,Hello,B", ",,B").replace("Bye,See you,B", ",,B"), 1),
        ("id," + ";".join(f"{n}," * bool(n) + row for n, row in enumerate(TIDY.split(";"))), 1),
        ("post,gold response,A,B,Annotator,Source;Hi,Hello,a1,b1,x,web;Bye,See you,a2,b2,y,web", 1),
    ],
    ids=["trailing space", "double space", "reference once", "merged cells", "row ids", "wide with remarks"],
)
def test_systems_meet_on_the_same_posts(sheet, notes):
    found, tidy = read(sheet), read(TIDY)
    assert (found.posts, found.systems, len(found.notes)) == (tidy.posts, tidy.systems, notes)


def test_a_repeated_post_without_a_reference_gains_none():
    found = read(TIDY + ";Hi,,A,a3;Hi,,B,b3;Only A,Yes,A,a4")
    assert found.posts.references == [["Hello", "See you", "", "Yes"]]


def test_ids_of_posts_that_systems_do_not_share_are_kept():
    assert read("id,post,system,response;p,Hi,A,a1;q,Bye,B,b1").posts.keys == ["p", "q"]


def test_row_numbers_and_scattered_remarks_are_no_systems():
    rows = [f"{number or 'x'},post {number},reply,{'fix' * (number == 3)}" for number in range(30)]
    found = read(";".join(["Nr,post,A,TODO", *rows]))
    assert list(found.systems) == ["A"] and "'TODO'" in found.notes[0]


def test_numbered_response_columns_are_systems():
    assert list(read("post,response,response_2;Hi,a1,b1").systems) == ["response", "response_2"]


def test_text_beside_a_response_column_is_not_passed_over_silently():
    assert "'baseline' was not read" in read("post,baseline,output;Hi,a1,b1").notes[0]


@pytest.mark.parametrize("headers", ["ref0,ref1", "Reference A,Reference B", "ref,ref2"])
def test_references_are_never_taken_for_systems(headers):
    found = read(f"post,ours,{headers};Hi,a1,one,two")
    assert (list(found.systems), sorted(found.posts.references)) == (["ours"], [["one"], ["two"]])


@pytest.mark.parametrize("cell", ['["Hi there", "It\'s me"]', str(["Hi there", "It's me"])])
def test_a_cell_may_list_its_texts(cell):
    found = of_records([{"response": "x", "reference": each} for each in (cell, "[laughs] No [sighs]")])
    assert found.posts.references == [["Hi there", "[laughs] No [sighs]"], ["It's me", ""]]
    assert context_turns(cell) == ["Hi there", "It's me"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"response": ["one", "two"]}, "lists or objects"),
        ({"response": {"a": "one", "b": "two"}}, "lists or objects"),
        ({"response": "x", "reference": ["it", "was", "good", "."]}, "lists of tokens"),
        ({"response": "x", "reference": ["月亮", "和", "海", "都"]}, "lists of tokens"),
        ({"response": "x", "reference": ["a b"] * 21}, "at most 20"),
    ],
)
def test_lists_that_would_be_scored_as_text_are_refused(record, message):
    with pytest.raises(UserError, match=message):
        of_records([{"post": "Hi", **record}])


@pytest.mark.django_db
def test_a_later_file_adds_its_references(tmp_path):
    (first := tmp_path / "first.csv").write_text("post,reference,A\nHi,Hello,a1")
    (second := tmp_path / "second.csv").write_text("post,reference,reference_2,B\nHi,Hello,Hey,b1")
    import_files("replies", [first])
    import_files("replies", [second])
    assert list(Post.objects.values_list("reference", "other_references")) == [("Hello", ["Hey"])]


@pytest.mark.parametrize("sheet", ["foo,bar;a,b", "dialogue,text;1,Hi", "system,response;A,a1", "post;Hi"])
def test_a_table_of_something_else_is_refused_with_the_missing_column(sheet):
    with pytest.raises(UserError, match=r"has no (post|response)"):
        read(sheet)
